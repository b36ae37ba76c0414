"""`vosmeter eval`: score predictions' files against the truth's."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vosmeter.cli import output
from vosmeter.cli.connection import with_client
from vosmeter.cli.masks import conversion_options, truth_options
from vosmeter.cli.problems import print_problems
from vosmeter.reports.names import short_names
from vosmeter_common.errors import Problem, VosmeterError
from vosmeter_common.text import printable

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter.files.conversions import Conversions
    from vosmeter.files.scoring import Evaluation
    from vosmeter_common.datasets import Dataset, Truth
    from vosmeter_common.results import Result


@click.command("eval")
@click.argument("truth")
@click.argument("predictions", metavar="PREDICTION...", nargs=-1, required=True)
@truth_options
@click.option("--measures", default="J,F,T", show_default=True, help="Which of J, F and T.")
@click.option(
    "--tolerance",
    type=float,
    help="For F: below 1 a share of the image's diagonal, from 1 up whole pixels.  [default: 0.008]",
)
@click.option(
    "--attributes",
    type=click.Path(exists=True, dir_okay=False),
    help="The sequences' tags: a db_info file, or a CSV.  [default: a db_info beside the truth]",
)
@click.option("--all-objects", is_flag=True, help="Show every object, and not only the ten worst.")
@click.option("--by-attribute", is_flag=True, help="Show the scores by attribute, as --attributes does.")
@click.option("--quiet", "-q", is_flag=True, help="Show the headline alone. Warnings go to standard error.")
@output.json_option
@output.output_option("--csv", "csv_folder", folder=True, help="Write the benchmark's own files here.")
@output.output_option("--html", "html_path", help="Write a report with charts and pictures.")
@conversion_options
@with_client()
def command(
    client: "Client",
    truth: str,
    predictions: tuple[str, ...],
    protocol: str | None,
    set_name: str | None,
    sequences: str | None,
    measures: str,
    tolerance: float | None,
    attributes: str | None,
    all_objects: bool,
    by_attribute: bool,
    quiet: bool,
    json_path: str | None,
    csv_folder: str | None,
    html_path: str | None,
    conversions: "Conversions",
) -> None:
    """Score each PREDICTION against TRUTH.

    Each is a folder or a zip of masks, a benchmark's root, or SA-V masklet JSON. In the paths of --json,
    --csv and --html, {name} stands for each prediction's name. Without it, --json holds a list of several.
    """
    from vosmeter.files.exports import check_exportable
    from vosmeter.files.inputs import open_inputs
    from vosmeter.files.scoring import score
    from vosmeter.files.truth_cache import TruthCache
    from vosmeter_common.stream import checked_measures

    names, are_several = short_names([Path(each) for each in predictions]), len(predictions) > 1
    if len(set(names)) < len(names):
        raise click.UsageError("A prediction is given twice.")
    for option, path, example in ("--csv", csv_folder, "csv/{name}"), ("--html", html_path, "{name}.html"):
        if are_several and path and output.NAME not in path:
            raise click.UsageError(
                f"For several predictions, {option} needs {output.NAME}, as in '{example}'."
            )
    output.check_outputs(names=names)
    checked_measures(measures)

    def open_both(prediction: str) -> tuple["Truth", "Dataset"]:
        chosen, predicted = open_inputs(
            truth, prediction, protocol=protocol, set_name=set_name, sequences=sequences
        )
        output.check_outputs(*chosen.json_paths, names=names)
        if csv_folder:
            check_exportable(chosen.protocol, checked_measures(measures))
        return chosen, predicted

    results, inputs_for = {}, TruthCache(open_both).inputs if are_several else open_both
    failures: dict[tuple[Problem, ...], list[str]] = {}
    for name, prediction in zip(names, predictions, strict=True):
        try:
            inputs = inputs_for(prediction)
            with output.progress_bar(f"Scoring {printable(name)}" if are_several else "Scoring") as progress:
                evaluation = score(
                    client,
                    *inputs,
                    conversions,
                    measures=measures,
                    tolerance=tolerance,
                    attributes=attributes,
                    progress=progress,
                )
        except VosmeterError as error:
            if not are_several:
                raise
            failures.setdefault(error.problems, []).append(prediction)
            continue
        results[name] = evaluation.result
        own_json = json_path if output.NAME in (json_path or "") or not are_several else None
        _write(evaluation, *(path and output.named(path, name) for path in (own_json, csv_folder, html_path)))
    if are_several and results and json_path and output.NAME not in json_path:
        output.write_json([each.to_dict() for each in results.values()], json_path)
    _print_failures(failures)
    details = {"all_objects": all_objects, "by_attribute": by_attribute or bool(attributes)}
    if results:
        _print(results, are_several, quiet, details, err=json_path == "-")
    if failures:
        raise click.exceptions.Exit(1)


def _write(
    evaluation: "Evaluation", json_path: str | None, csv_folder: str | None, html_path: str | None
) -> None:
    from vosmeter.files.exports import benchmark_files

    if csv_folder:
        output.write_folder(csv_folder, benchmark_files(evaluation.result))
    if json_path:
        output.write_json(evaluation.result.to_dict(), json_path)
    if html_path:
        from vosmeter.reports.html.report import evaluation_report

        with output.failing_later(html_path):
            output.write_text(html_path, evaluation_report(evaluation))


def _print_failures(failures: Mapping[tuple[Problem, ...], list[str]]) -> None:
    """Problems that several predictions share, such as the truth's, are printed once."""
    for problems, predictions in failures.items():
        click.secho(f"{printable(', '.join(predictions))} could not be scored:", bold=True, err=True)
        print_problems(problems)


def _print(
    results: Mapping[str, "Result"], are_several: bool, quiet: bool, details: Mapping[str, bool], *, err: bool
) -> None:
    from vosmeter.reports import terminal

    if quiet:
        terminal.print_headlines(results, named=are_several, err=err)
    elif are_several:
        terminal.print_results(results, **details, err=err)
    else:
        terminal.print_result(
            next(iter(results.values())), **details, advice="--all-objects shows all", err=err
        )
