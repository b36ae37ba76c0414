"""The report's page: template, style, scripts and data in one text."""

import base64
import hashlib
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

import jinja2
from plotly.offline import get_plotlyjs

from vosmeter.reports import rows
from vosmeter.reports.html.charts import chart_data
from vosmeter.reports.html.overlay import LEGEND
from vosmeter.reports.html.worst import WorstFrame, worst_frame_rows
from vosmeter_common.results import Result, frame_name, wording
from vosmeter_common.text import printable, score_text

_MEANINGS = {
    "J&F": "mean of J and F",
    "J&F_new": "mean of J and F_new",
    "J": "region overlap",
    "J_last": "J in the last quarter",
    "F": "contour accuracy",
    "T": "instability; low is good",
}


def render(
    result: Result, frames: Sequence[WorstFrame], pictures: Sequence[bytes] = (), note: str = ""
) -> str:
    """`pictures` has a JPEG for each of the worst `frames`. Without any they are listed, under `note`."""
    objects, attributes, provenance = rows.worst_first(result), result.attributes, result.provenance
    return _template().render(
        title=_title(provenance.prediction or ""),
        facts=wording.coverage(result),
        headline=wording.headline_figures(result),
        meanings=_MEANINGS,
        measures=wording.measure_rows(result),
        t_note=" ".join(result.notes),
        notes=rows.notes(result),
        objects=objects and rows.object_rows(result, objects),
        worst_frames=worst_frame_rows(frames),
        pictures=list(zip(frames, pictures, strict=False)),
        pictures_note=note,
        legend=LEGEND,
        attributes=attributes and rows.attribute_rows(attributes),
        attribute_caption=attributes and rows.attribute_caption(result, attributes),
        sources={
            "Prediction": provenance.prediction,
            "Truth": provenance.truth,
            "Truth's digest": result.truth_digest,
            "Scored by vosmeter": provenance.scorer_version,
        },
        data=chart_data(result, objects, attributes),
        style=_asset("page.css"),
        scripts=[get_plotlyjs(), _asset("page.js")] if objects else [],
    )


def _title(prediction: str) -> str:
    """The last part of a path, but all of a run's name."""
    return (Path(prediction).name if Path(prediction).is_absolute() else prediction) or "Results"


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        # Plain strings are data. Markup, which is also a string, is the page's own.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        "score": score_text,
        "frame_name": frame_name,
        "base64": _base64,
        "sha256": lambda text: _base64(hashlib.sha256(text.encode()).digest()),
    }
    return environment.from_string(_asset("page.html"))


def _asset(name: str) -> str:
    return resources.files("vosmeter.reports.html").joinpath(name).read_text(encoding="utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
