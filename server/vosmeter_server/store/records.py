"""What the store keeps."""

from dataclasses import dataclass

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.results import Summary


@dataclass(frozen=True, slots=True)
class Terms:
    """What a run is tied to. Scores under other terms must never enter it."""

    dataset: str
    truth_digest: str
    scoring_digest: str
    """Of what else decides a score, such as the ids that count. It never leaves the server."""
    protocol: str
    tolerance: float
    hidden: bool


@dataclass(frozen=True, slots=True)
class Quota:
    """How many runs a team may release on one data set: in any period of this length, or ever."""

    releases: int
    period_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class RunRecord:
    id: str
    store_id: str
    team: str
    name: str
    terms: Terms
    measures: tuple[str, ...]
    conversions: tuple[str, ...]
    created: float
    sequence_count: int
    stored_count: int
    summary: Summary | None
    """What the team may see: on a hidden data set it is rounded, and set only by a release."""

    @property
    def complete(self) -> bool:
        return self.stored_count == self.sequence_count


@dataclass(frozen=True, slots=True)
class RunProgress:
    run: RunRecord
    missing: tuple[str, ...]
    kept_first: tuple[str, ...]


def no_such_run() -> VosmeterError:
    return refusal(Reason.NOT_FOUND, "there is no such run; it may have been deleted")
