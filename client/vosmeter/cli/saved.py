"""Results that a command names: JSON files or, with --server, stored runs."""

from pathlib import Path
from typing import TYPE_CHECKING

from vosmeter.reports.names import is_json

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter_common.results import Result


def saved_result(name: str, client: "Client | None") -> "Result":
    """The result in a file, or that of a run."""
    from vosmeter_common.results import Result

    if client is None or is_json(name):
        return Result.load(name)
    # Looking at a run must never spend a hidden data set's quota.
    return client.run(name).result(release=False)


def saved_results(name: str, client: "Client | None") -> list[tuple[Path | str, "Result"]]:
    """Each result with its file or run. Those of one `eval` of several predictions come with their paths."""
    from vosmeter_common.results import Result, document

    if client is not None and not is_json(name):
        return [(name, saved_result(name, client))]
    results = document.read_results(Result, name)
    return [(Path(each.provenance.prediction or name if results[1:] else name), each) for each in results]
