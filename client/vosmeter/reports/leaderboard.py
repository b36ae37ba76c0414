"""A leaderboard as rows of text, as JSON, and as a page to publish."""

from collections.abc import Sequence
from datetime import datetime, timezone
from importlib import resources
from typing import Any

from vosmeter._runs.values import DatasetInfo, RunInfo
from vosmeter_common.protocols import higher_is_better, protocol_named
from vosmeter_common.text import printable

LABELS = 3
"""The first columns, which hold text: rank, team and run."""
STALE = "Stale: scored against earlier ground truth or rules, and not ranked."
_FEWEST_DECIMALS, _MOST_DECIMALS = 3, 6


def leaderboard_rows(runs: Sequence[RunInfo]) -> list[list[str]]:
    """A header, and a row for each run. The stale runs, which come last, have "stale" for a rank."""
    scores = [_scores(run) for run in runs]
    names = list(dict.fromkeys(name for each in scores for name in each))
    rounded = [value for run, own in zip(runs, scores, strict=True) if run.hidden for value in own.values()]
    # All the decimals that a hidden data set releases, or different scores would look like a tie.
    decimals = next(
        (
            each
            for each in range(_FEWEST_DECIMALS, _MOST_DECIMALS)
            if all(value is None or round(value, each) == value for value in rounded)
        ),
        _MOST_DECIMALS,
    )
    rows = [["rank", "team", "run", *names, "released (UTC)"]]
    for rank, (run, own) in enumerate(zip(runs, scores, strict=True), 1):
        cells = ("-" if (value := own.get(name)) is None else f"{value:.{decimals}f}" for name in names)
        released = f"{run.released or run.created:%Y-%m-%d %H:%M}"
        rows.append(["stale" if run.stale else str(rank), run.team, run.name, *cells, released])
    return rows


def leaderboard_document(dataset: str, runs: Sequence[RunInfo]) -> dict[str, Any]:
    """The leaderboard as plain lists and dicts."""
    entries = [
        {
            "rank": None if run.stale else rank,
            "team": run.team,
            "run": run.name,
            "scores": run.headline | run.summary.means,
            "groups": {name: each.means for name, each in run.summary.groups.items()},
            "released": (run.released or run.created).isoformat(),
            "scorer_version": run.scorer_version,
        }
        for rank, run in enumerate(runs, 1)
        if run.summary
    ]
    ranked, stale = ([each for each in entries if bool(each["rank"]) is wanted] for wanted in (True, False))
    return {"format": 1, "dataset": dataset, "runs": ranked, "stale_runs": stale}


def leaderboard_page(dataset: DatasetInfo, runs: Sequence[RunInfo], *, best: bool) -> str:
    """One HTML file without scripts or links. It shows no more of a run than its row."""
    import jinja2

    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if isinstance(value, str) else value,
    )
    template = resources.files("vosmeter.reports").joinpath("leaderboard.html").read_text(encoding="utf-8")
    header, *rows = leaderboard_rows(runs)
    deciding = protocol_named(dataset.protocol).headline[0]
    return environment.from_string(template).render(
        dataset=dataset,
        header=header,
        rows=rows,
        labels=LABELS,
        deciding=deciding,
        rises=higher_is_better(deciding),
        best=best,
        stale_note=STALE if any(run.stale for run in runs) else "",
        versions=sorted({run.scorer_version for run in runs if run.scorer_version}),
        now=datetime.now(timezone.utc),
    )


def _scores(run: RunInfo) -> dict[str, float | None]:
    """The headline, the other figures and means, and each group's J and F unless they are among those."""
    assert run.summary is not None
    groups = {
        f"{measure} {name}": group.measures[measure].mean
        for name, group in run.summary.groups.items()
        for measure in ("J", "F")
        if measure in group.measures and f"{measure}_{name}" not in run.summary.means
    }
    return run.headline | run.summary.means | groups
