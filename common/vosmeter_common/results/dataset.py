"""The result of a data set."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import document, tables, wording
from vosmeter_common.results.aggregation import summarised
from vosmeter_common.results.attributes import Tags
from vosmeter_common.results.data import Provenance, ResultData
from vosmeter_common.results.merging import (
    OnConflict,
    dropped_repeats,
    each_once,
    joint_provenance,
    keeps_first,
)
from vosmeter_common.results.sequence import SequenceResult
from vosmeter_common.scores import Scored
from vosmeter_common.text import counted, score_text


class Result(ResultData):
    """A data set's scores: its summary, its sequences (as `result["bear"]`), and how they came about."""

    __iter__ = None  # or Python would iterate by looking up 0, 1, 2

    def __getitem__(self, name: str) -> SequenceResult:
        return self._by_name[name]

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __repr__(self) -> str:
        figures = ", ".join(
            f"{name} {score_text(each)}" for name, each in wording.headline_figures(self).items()
        )
        return f"<Result {self.protocol}: {figures}; {wording.coverage(self)['Scored']}>"

    def __str__(self) -> str:
        return wording.as_text([*wording.summary_blocks(self), [wording.headline_text(self)]])

    def _repr_html_(self) -> str:
        warnings = [f"{counted(len(self.warnings), 'warning')}; see .warnings"] if self.warnings else []
        summary = [[wording.headline_text(self)], *wording.summary_blocks(self), warnings]
        return wording.as_html([*summary, *wording.object_blocks(self)])

    @cached_property
    def _by_name(self) -> dict[str, SequenceResult]:
        return {each.name: each for each in self.sequences}

    @classmethod
    def of(
        cls,
        sequences: Iterable["SequenceResult | Result"],
        provenance: Provenance | None = None,
        tags: Tags | None = None,
        *,
        on_conflict: OnConflict = "error",
    ) -> "Result":
        """The result of sequences, or of other results' sequences, that were scored under one protocol.

        A sequence that comes again with the same masks counts once, as when a multi-GPU sampler pads its
        ranks. With other masks it is a `ConflictError`, or with "keep-first" a warning.
        """
        parts = list(sequences)
        results = [each for each in parts if isinstance(each, Result)]
        given = [one for each in parts for one in (each.sequences if isinstance(each, Result) else [each])]
        if not all(each.sequences for each in results) or not all(each.objects for each in given):
            raise refusal(Reason.BAD_OPTION, "a hidden data set gives no sequences' scores to sum up")
        if len({(each.protocol, each.tolerance, frozenset(each.measures)) for each in given}) != 1:
            cause = (
                "a result needs one or more sequences, with one protocol and tolerance, and the same measures"
            )
            raise refusal(Reason.BAD_OPTION, cause)
        kept, conflicts = each_once(given, keep_first=keeps_first(on_conflict))
        notes = provenance or joint_provenance([each.provenance for each in results], {s.name for s in kept})
        protocol = protocol_named(kept[0].protocol)
        return cls(
            protocol.name,
            summarised([each for sequence in kept for each in sequence.objects], protocol),
            tuple(kept),
            replace(notes, warnings=(*notes.warnings, *dropped_repeats(conflicts))),
            tags or {name: own for each in results for name, own in (each.tags or {}).items()} or None,
        )

    def flatten(self, prefix: str = "", *, per_object: bool = False) -> dict[str, float]:
        """Scalars for a logger: `J&F`, `J/mean`, `unseen/J/mean`, and `bear/1/J/mean` if asked."""
        flat = _scalars(prefix, self)
        for name, group in self.groups.items():
            flat |= _scalars(f"{prefix}{name}/", group)
        for each in self.objects if per_object else ():
            flat |= _scalars(f"{prefix}{each.sequence}/{each.id}/", each)
        return flat

    def to_pandas(self, *, per_frame: bool = False) -> Any:
        """A `pandas.DataFrame` with a row for each object or, with `per_frame`, for each of its frames."""
        return tables.frames_frame(self) if per_frame else tables.objects_frame(self)

    def to_dict(self) -> dict[str, Any]:
        """The JSON document of docs/results.md, as plain lists and dicts."""
        return document.dump_result(self)

    def to_json(self) -> str:
        """The JSON document as text."""
        return json.dumps(self.to_dict(), allow_nan=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Result":
        """The result that `to_json` wrote."""
        return document.only_result(document.parse_results(cls, text))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Result":
        """The result in a file that `--json` wrote."""
        return document.only_result(document.read_results(cls, path), str(path))


def _scalars(prefix: str, scored: Scored) -> dict[str, float]:
    flat = {prefix + name: value for name, value in scored.figures.items() if value is not None}
    for name, statistics in scored.measures.items():
        for part in ("mean", "recall", "decay"):
            if (value := getattr(statistics, part)) is not None:
                flat[f"{prefix}{name}/{part}"] = value
    return flat
