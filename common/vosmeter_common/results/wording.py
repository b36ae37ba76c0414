"""A result's summary in words and rows, for `print`, the terminal and the report alike."""

from vosmeter_common.results.data import ResultData
from vosmeter_common.stream import DEFAULT_TOLERANCE
from vosmeter_common.text import aligned, counted, printable, score_text


def summary_lines(result: ResultData) -> list[str]:
    """What was scored and the table of measures. The last line is the headline."""
    facts = [printable(f"{label}: {text}") for label, text in coverage(result).items()]
    return [*facts, "", *aligned(measure_rows(result)), *result.notes, "", headline_text(result)]


def coverage(result: ResultData) -> dict[str, str]:
    provenance = result.provenance
    facts = {"Protocol": result.protocol}
    if provenance.protocol_rule:
        facts["Protocol"] += f" ({provenance.protocol_rule})"
    if result.sequences and result.sequences[0].tolerance != DEFAULT_TOLERANCE:
        facts["Tolerance"] = f"{result.sequences[0].tolerance:g}, not the benchmark's {DEFAULT_TOLERANCE:g}"
    if provenance.set_name:
        facts["Set"] = provenance.set_name
    if not result.sequences:
        return facts | {"Scored": "a hidden data set, which gives its summary only"}
    scored = f"{counted(len(result.sequences), 'sequence')}, {counted(len(result.objects), 'object')}"
    left_out = f"; {counted(len(provenance.left_out), 'sequence')} left out" if provenance.left_out else ""
    return facts | {"Scored": scored + left_out}


def measure_rows(result: ResultData) -> list[list[str]]:
    """A header, then mean, recall and decay, blank where a measure has none."""
    rows = [["", "mean", "recall", "decay"]]
    for name, each in result.measures.items():
        parts = ("" if part is None else score_text(part) for part in (each.recall, each.decay))
        rows.append([name, score_text(each.mean), *parts])
    return rows


def headline_text(result: ResultData) -> str:
    return "   ".join(f"{name} {score_text(value)}" for name, value in headline_figures(result).items())


def headline_figures(result: ResultData) -> dict[str, float | None]:
    """The benchmark's own figures first, then J&F, J, F and T."""
    means = result.means
    return result.headline | {name: means[name] for name in ("J&F", "J", "F", "T") if name in means}
