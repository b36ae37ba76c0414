"""The report's page: template, styles, scripts and data in one text."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2

from vosmeter.reports.html import charts, tables
from vosmeter.reports.html.attributes import attribute_views, sequence_tags
from vosmeter.reports.html.carrying import Carried
from vosmeter.reports.html.packing import CHUNK_FRAMES
from vosmeter.reports.html.privacy import path_remover, short_name
from vosmeter.reports.html.subject import Subject
from vosmeter.reports.pictures import colours
from vosmeter.reports.pictures.series import ObjectSeries
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import wording
from vosmeter_common.text import counted, printable

_STYLES = "page.css", "tables.css", "viewer.css"
_SCRIPTS = (
    "base.js",
    "state.js",
    "masks.js",
    "picture.js",
    "charts.js",
    "table.js",
    "viewer.js",
    "overview.js",
)


class Page:
    """A subject's page. Its scores are laid out once, whichever pictures it then gets."""

    def __init__(self, subject: Subject) -> None:
        self._subject, first = subject, subject.results[0]
        provenances = [each.provenance for each in subject.results]
        self._without_paths = path_remover(
            name for each in provenances for name in (each.truth, each.prediction)
        )
        self._tags, derived = sequence_tags(next((each for each in subject.results if each.tags), first))
        names = list(subject.names)
        groups = tables.group_table(subject)
        attributes = attribute_views(subject, self._tags, derived=derived)
        subsets = [*groups.rows, *(attributes.ranking.rows if attributes else ())]
        facts = dict(zip("AB", names, strict=True)) if subject.comparison else {}
        self._scatters = charts.scatters(subject) if subject.objects else {}
        self._context: dict[str, Any] = {
            "title": " → ".join(names),
            "methods": names,
            "ranking": subject.ranking,
            "facts": facts
            | {label: self._without_paths(text) for label, text in wording.coverage(first).items()},
            "figures": tables.headline_cards(subject),
            "measures": tables.measure_table(subject),
            "groups": groups,
            "remarks": self._of_methods([each.notes for each in subject.results]),
            "objects": tables.object_table(subject) if subject.objects else None,
            "has_expressions": any(each.results[0].text for each in subject.objects),
            "subsets": {
                each.subset: f"{each.name} ({each.detail})" if each.detail else each.name for each in subsets
            },
            "attributes": attributes,
            "scatters": list(self._scatters),
            "sources": {
                "Truth": short_name(first.provenance.truth or ""),
                "Truth's digest": first.truth_digest,
                "Scored by vosmeter": ", ".join(dict.fromkeys(each.scorer_version for each in provenances)),
            },
        }

    def text(self, carried: Carried, absence: str = "") -> str:
        """The HTML. `absence` says why some or all of the pictures are missing."""
        objects = self._subject.objects
        of_methods = [wording.notes(each) for each in self._subject.results]
        notes = {kind: self._of_methods([each[kind] for each in of_methods]) for kind in of_methods[0]}
        return _template().render(
            self._context,
            notes={"Pictures": [absence] if absence else []} | notes,
            absence=absence,
            thumbnails={
                objects.index(each): tables.thumbnail_row(each, carried.opening(each))
                for each in carried.thumbnails()
            },
            data=self._data(carried) if objects else None,
            carried=carried.texts(objects),
        )

    def _of_methods(self, texts: Sequence[Sequence[str]]) -> list[str]:
        """Each method's sentences, marked A or B where they do not hold for both."""
        common = set.intersection(*map(set, texts))
        marked = (
            text if text in common else f"{letter}: {text}"
            for letter, own in zip("AB", texts, strict=False)
            for text in own
        )
        return list(map(self._without_paths, dict.fromkeys(marked)))

    @functools.cached_property
    def _scores(self) -> list[dict[str, Any]]:
        return list(map(self._object, self._subject.objects))

    def _data(self, carried: Carried) -> dict[str, Any]:
        subject, videos = self._subject, {name: index for index, name in enumerate(carried.jpegs)}
        objects = [
            scores
            | {"opening": carried.opening(each), "isSmall": each in carried.small}
            | {"video": videos.get(each.sequence.video)}
            for each, scores in zip(subject.objects, self._scores, strict=True)
        ]
        return charts.time_charts(subject) | {
            "methods": list(map(printable, subject.names)),
            "objects": objects,
            "columns": tables.object_columns(subject),
            "meanings": dict.fromkeys(subject.results[0].measures, "") | tables.MEANINGS,
            "scatters": list(self._scatters.values()),
            "colours": {kind: each._asdict() for kind, each in colours.COLOURS.items()},
            "chunkFrames": CHUNK_FRAMES,
        }

    def _object(self, series: ObjectSeries) -> dict[str, Any]:
        sequence, first = series.sequence, series.results[0]
        tags = self._tags.get(sequence.name, ())
        about = [counted(len(series.frames), "frame"), f"{sequence.width}×{sequence.height}", *first.groups]
        if protocol_named(sequence.protocol).frame.max_proposals:
            about.append("proposal " + " → ".join(str(each.proposal or "none") for each in series.results))
        subsets = [*(f"group:{each}" for each in first.groups), *(f"attribute:{each}" for each in tags)]
        return {
            "sequence": printable(sequence.name),
            "id": series.id,
            "text": printable(first.text or ""),
            "about": printable(" · ".join(filter(None, [*about, " ".join(tags)]))),
            "subsets": list(map(printable, subsets)),
            "width": sequence.width,
            "height": sequence.height,
            "cells": [each and round(each, 6) for each in tables.object_values(self._subject, series)],
            "frames": series.frames,
            "values": charts.by_method(series.values, len(series.results)),
        }


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        # Plain strings are data. Markup, which is also a string, is the page's own.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    script = "\n".join(map(_asset, _SCRIPTS))
    constants = {
        "style": "\n".join(map(_asset, _STYLES)),
        "script": script,
        "script_digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "colours": colours.COLOURS,
        "backdrop": colours.BACKDROP,
        "saturation": colours.SATURATION,
        "brightness": colours.BRIGHTNESS,
    }
    return environment.from_string(_asset("page.html"), constants)


def _asset(name: str) -> str:
    return (resources.files("vosmeter.reports.html") / "assets" / name).read_text(encoding="utf-8")
