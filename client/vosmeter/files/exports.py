"""The files that each benchmark's own tool writes, for the scripts that read them."""

import json
from collections.abc import Callable, Iterable, Sequence

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.results import ObjectResult, Result
from vosmeter_common.results.summary import Scored
from vosmeter_common.text import csv_text, spreadsheet_text

_PARTS = ("mean", "recall", "decay")
_MOSE_KEYS = ("J&F_new", "J", "F_new", "disappear_J&F_new", "reappear_J&F_new", "F", "J&F")


def check_exportable(protocol: str, measures: Iterable[str]) -> None:
    needed = {"J"} if protocol == "vost" else {"J", "F"}
    if not needed <= set(measures):
        raise refusal(
            Reason.BAD_OPTION, f"the files of {protocol} need the measures {','.join(sorted(needed)[::-1])}"
        )


def benchmark_files(result: Result) -> dict[str, str]:
    """Each file's text, by its name."""
    check_exportable(result.protocol, result.measures)
    return _WRITERS.get(result.protocol, _davis)(result)


def _davis(result: Result) -> dict[str, str]:
    figures = {"J&F-Mean": result.j_and_f} | _figures(result, ("J", "F"))
    keys = ["GlobalMean", *(name.replace("-", "") for name in list(figures)[1:])]
    scores = "".join(f"{key}: {value:f}\n" for key, value in zip(keys, figures.values(), strict=True))
    return _davis_tables(result, figures, ("J", "F")) | {"scores.txt": scores}


def _vost(result: Result) -> dict[str, str]:
    return _davis_tables(result, _figures(result, ("J", "J_last")), ("J", "J_last"))


def _figures(result: Result, measures: Sequence[str]) -> dict[str, float | None]:
    return {
        f"{name}-{part.title()}": getattr(result.measures[name], part) for name in measures for part in _PARTS
    }


def _davis_tables(
    result: Result, figures: dict[str, float | None], measures: Sequence[str]
) -> dict[str, str]:
    set_name = (result.provenance.set_name or "val").rpartition("/")[2]
    rows = [
        [spreadsheet_text(_row_name(each)), *(f"{each.measures[name].mean:.3f}" for name in measures)]
        for each in result.objects
    ]
    return {
        f"global_results-{set_name}.csv": csv_text(
            [list(figures), [f"{value:.3f}" for value in figures.values()]]
        ),
        f"per-sequence_results-{set_name}.csv": csv_text(
            [["Sequence", *(f"{name}-Mean" for name in measures)], *rows]
        ),
    }


def _sav(result: Result) -> dict[str, str]:
    def cells(scored: Scored) -> list[str]:
        return [f"{100 * (scored.means[name] or 0):5.1f}" for name in ("J&F", "J", "F")]

    rows = [
        ["sequence", "obj", "  J&F", "    J", "    F"],
        ["Global score", "   ", *cells(result)],
        *([spreadsheet_text(each.sequence), f"{each.id:03d}", *cells(each)] for each in result.objects),
    ]
    width = max(len(row[0]) for row in rows)
    return {"results.csv": csv_text([name.ljust(width), *rest] for name, *rest in rows)}


def _mosev2(result: Result) -> dict[str, str]:
    def percent(scored: Scored, digits: int) -> dict[str, float | None]:
        means = scored.means
        return {
            key: None if (mean := means.get(key)) is None else round(100 * mean, digits) for key in _MOSE_KEYS
        }

    def text(value: float | None) -> str:
        return "nan" if value is None else str(value)

    lines = [f"{key}: {text(value)}\n" for key, value in percent(result, 2).items()]
    lines.append(f"Copy-Paste: {','.join(map(text, percent(result, 1).values()))}\n")
    metrics = {_row_name(each): percent(each, 2) for each in result.objects}
    return {"scores.txt": "".join(lines), "metrics.json": json.dumps(metrics, indent=4)}


def _row_name(result: ObjectResult) -> str:
    return f"{result.sequence}_{result.id}"


_WRITERS: dict[str, Callable[[Result], dict[str, str]]] = {"sav": _sav, "mosev2": _mosev2, "vost": _vost}
