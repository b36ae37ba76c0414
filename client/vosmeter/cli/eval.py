"""`vosmeter eval`: score a prediction's files against the truth's."""

from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.masks import conversion_options, truth_options
from vosmeter.cli.output import (
    failing_later,
    json_option,
    output_option,
    progress_bar,
    write_folder,
    write_json,
    write_text,
)

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter.files.conversions import Conversions


@click.command("eval")
@click.argument("truth")
@click.argument("prediction")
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
    help="The sequences' tags: DAVIS's db_info, or a CSV.  [default: a db_info beside the truth]",
)
@json_option
@output_option("--csv", "csv_folder", folder=True, help="Write the benchmark's own files here.")
@output_option("--html", "html_path", help="Write a report with charts and pictures.")
@conversion_options
@with_client()
def command(
    client: "Client",
    truth: str,
    prediction: str,
    protocol: str | None,
    set_name: str | None,
    sequences: str | None,
    measures: str,
    tolerance: float | None,
    attributes: str | None,
    json_path: str | None,
    csv_folder: str | None,
    html_path: str | None,
    conversions: "Conversions",
) -> None:
    """Score PREDICTION against TRUTH.

    Each is a folder or a zip of PNG masks, a DAVIS root, or SA-V masklet JSON.
    """
    from vosmeter.files.exports import benchmark_files, check_exportable
    from vosmeter.files.inputs import open_inputs
    from vosmeter.files.scoring import score
    from vosmeter.reports.terminal import print_result
    from vosmeter_common.stream import checked_measures

    chosen, predicted = open_inputs(
        truth, prediction, protocol=protocol, set_name=set_name, sequences=sequences
    )
    if csv_folder:
        check_exportable(chosen.protocol, checked_measures(measures))
    with progress_bar() as progress:
        evaluation = score(
            client,
            chosen,
            predicted,
            conversions,
            measures=measures,
            tolerance=tolerance,
            attributes=attributes,
            progress=progress,
        )
    result = evaluation.result
    if csv_folder:
        write_folder(csv_folder, benchmark_files(result))
    if json_path:
        write_json(result.to_dict(), json_path)
    if html_path:
        from vosmeter.reports.html.report import evaluation_report

        with failing_later(html_path):
            write_text(html_path, evaluation_report(evaluation))
    print_result(result, err=json_path == "-")
