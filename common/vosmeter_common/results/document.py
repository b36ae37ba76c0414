"""Results as JSON. docs/results.md describes the format."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from vosmeter_common.errors import Reason, VosmeterError, error_of, refusal
from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results.attributes import AttributeScores
from vosmeter_common.results.data import Provenance, ResultData
from vosmeter_common.results.sequence import FlickerEvent, SequenceResult, frame_name
from vosmeter_common.scores import ObjectResult, Scored, Statistics, Summary
from vosmeter_common.text import json_fault

FORMAT = 1
_SEQUENCE_FACTS = [
    each.name
    for each in fields(SequenceResult)
    if each.init and each.name not in ("objects", "events", "meaning")
]
_OBJECT_FACTS = {each.name for each in fields(ObjectResult)}
Loaded = TypeVar("Loaded", bound=ResultData)


def dump_result(result: ResultData) -> dict[str, Any]:
    """A result as plain lists and dicts."""
    summary = _dump_scores(result)
    if "T_all" in summary:  # the format has this figure within T
        summary["T"] |= {"covers": "stable sequences", "mean_of_all": summary.pop("T_all")}
    return {
        "format": FORMAT,
        "protocol": result.protocol,
        "summary": summary,
        "groups": {name: _dump_scores(each) for name, each in result.groups.items()},
        "notes": result.notes,
        "attributes": {tag: _dump_attribute(each) for tag, each in result.attributes.items()},
        "truth_digest": result.truth_digest,
        "provenance": _listed(asdict(result.provenance)),
        "tags": None if result.tags is None else _listed(result.tags),
        "sequences": [_dump_sequence(each) for each in result.sequences],
        "objects": [dump_object(each) for each in result.objects],
    }


def read_results(kind: type[Loaded], path: str | os.PathLike[str]) -> list[Loaded]:
    """The result in a JSON file, or each of the list that one `eval` of several predictions writes."""
    try:
        return parse_results(kind, Path(path).read_bytes())
    except OSError as error:
        raise refusal(Reason.NOT_FOUND, str(error.strerror), path=str(path)) from None
    except VosmeterError as error:
        raise error_of([replace(error.problems[0], path=str(path))]) from None


def parse_results(kind: type[Loaded], text: str | bytes) -> list[Loaded]:
    """The same, from JSON text."""
    try:
        parsed = json.loads(text)
        documents = parsed if parsed and isinstance(parsed, list) else [parsed]
        if not (others := [each["format"] for each in documents if each["format"] != FORMAT]):
            return [_load_result(kind, each) for each in documents]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise refusal(Reason.BAD_OPTION, f"this is not a vosmeter result: {json_fault(error)}") from None
    raise refusal(Reason.BAD_OPTION, f"this result has format {others[0]!r}; upgrade vosmeter to read it")


def only_result(results: list[Loaded], path: str | None = None) -> Loaded:
    """The one result that a file or a text must hold."""
    if len(results) > 1:
        cause = f"it holds {len(results)} results; `eval --json '{{name}}.json'` writes a file for each"
        raise refusal(Reason.BAD_OPTION, cause, path=path)
    return results[0]


def dump_event(event: FlickerEvent) -> dict[str, Any]:
    """A flicker event as a plain dict."""
    return _listed(asdict(event)) | {"frames": [frame_name(number) for number in event.frames]}


def _load_result(kind: type[Loaded], document: Mapping[str, Any]) -> Loaded:
    protocol = protocol_named(document["protocol"])
    objects: dict[str, list[ObjectResult]] = {entry["name"]: [] for entry in document["sequences"]}
    for entry in document["objects"]:
        objects[entry["sequence"]].append(_load_object(entry))
    summary = dict(document["summary"])
    if "mean_of_all" in summary.get("T", ()):
        summary["T_all"] = summary["T"]["mean_of_all"]
    groups = {name: Summary(*_load_scores(each)) for name, each in document.get("groups", {}).items()}
    return kind(
        protocol.name,
        Summary(*_load_scores(summary), groups),
        tuple(_load_sequence(entry, objects[entry["name"]]) for entry in document["sequences"]),
        Provenance(**_tupled(document["provenance"])),
        None if document["tags"] is None else _tupled(document["tags"]),
    )


def _dump_attribute(scores: AttributeScores) -> dict[str, Any]:
    # The paper's gain is that of J.
    gains = {"gain" if name == "J" else f"{name}_gain": gain for name, gain in scores.gains.items()}
    counts = {"sequences": scores.sequences, "without": scores.without}
    return {**counts, **scores.means, **gains, "derived": scores.derived}


def _dump_sequence(sequence: SequenceResult) -> dict[str, Any]:
    facts = _listed({name: getattr(sequence, name) for name in _SEQUENCE_FACTS})
    meaning = sequence.meaning and sequence.meaning.to_dict()
    return facts | {"meaning": meaning, "events": [dump_event(event) for event in sequence.events]}


def _load_sequence(entry: Mapping[str, Any], objects: list[ObjectResult]) -> SequenceResult:
    events = (replace(FlickerEvent(**_tupled(each)), frames=_numbers(each)) for each in entry["events"])
    facts = _tupled({name: entry[name] for name in _SEQUENCE_FACTS if name in entry})
    meaning = PixelMeaning.of(**entry["meaning"]) if entry.get("meaning") else None
    return SequenceResult(**facts, objects=tuple(objects), events=tuple(events), meaning=meaning)


def dump_object(result: ObjectResult) -> dict[str, Any]:
    """An object's result as a plain dict."""
    entry = {
        "sequence": result.sequence,
        "id": result.id,
        "proposal": result.proposal,
        "frames": [frame_name(number) for number in result.frames],
        "groups": list(result.groups),
        **{name: text for name in ("text", "row_name") if (text := getattr(result, name)) is not None},
        **_dump_scores(result),
    }
    if "T" in entry:
        entry["T"]["undefined"] = {frame_name(number): why for number, why in result.t_undefined.items()}
    return entry


def _load_object(entry: Mapping[str, Any]) -> ObjectResult:
    undefined = {int(name): why for name, why in entry.get("T", {}).get("undefined", {}).items()}
    measures, figures = _load_scores(
        {name: each for name, each in entry.items() if name not in _OBJECT_FACTS}
    )
    return ObjectResult(
        *(entry["sequence"], entry["id"], _numbers(entry), measures, undefined, entry["proposal"]),
        *(figures, tuple(entry.get("groups", ())), entry.get("text"), entry.get("row_name")),
    )


def _dump_scores(scored: Scored) -> dict[str, Any]:
    dumped: dict[str, Any] = dict(scored.figures)
    for name, each in scored.measures.items():
        parts = {"recall": each.recall, "decay": each.decay, "values": list(each.values) or None}
        dumped[name] = {"mean": each.mean} | {
            part: value for part, value in parts.items() if value is not None
        }
    return dumped


def _load_scores(entry: Mapping[str, Any]) -> tuple[dict[str, Statistics], dict[str, float | None]]:
    """The measures and the figures."""
    measures = {
        name: Statistics(each["mean"], each.get("recall"), each.get("decay"), tuple(each.get("values", ())))
        for name, each in entry.items()
        if isinstance(each, dict)
    }
    return measures, {name: each for name, each in entry.items() if name not in measures}


def _numbers(entry: Mapping[str, Any]) -> tuple[int, ...]:
    return tuple(map(int, entry["frames"]))


def _listed(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in entry.items()}


def _tupled(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}
