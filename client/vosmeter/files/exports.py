"""The files that each benchmark's own tool writes, for the scripts that read them."""

from collections.abc import Iterable

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import Result


def benchmark_files(result: Result) -> dict[str, str]:
    """The text of each file that the benchmark's own program would write, by the file's name."""
    check_exportable(result.protocol, result.measures)
    return protocol_named(result.protocol).export(result.summary, result.objects, result.provenance.set_name)


def check_exportable(protocol: str, measures: Iterable[str]) -> None:
    """Refuse measures from which the protocol's files cannot be written."""
    needed = protocol_named(protocol).exported_measures
    if not set(needed) <= set(measures):
        raise refusal(Reason.BAD_OPTION, f"the files of {protocol} need the measures {','.join(needed)}")
