"""What the store keeps."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from vosmeter_common.errors import Problem, Reason, VosmeterError, refusal
from vosmeter_common.results import Summary


@dataclass(frozen=True, slots=True)
class Terms:
    """The ground truth and rules by which a run is scored. Scores under other terms never enter it."""

    dataset: str
    truth_digest: str
    scoring_digest: str
    """Of what else decides a score, such as the ids that count. It never leaves the server."""
    protocol: str
    tolerance: float
    hidden: bool

    @property
    def key(self) -> str:
        """What results under these terms are stored by."""
        facts = self.truth_digest, self.scoring_digest, self.protocol, float(self.tolerance)
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Quota:
    """How many runs a team may release on one data set: in any period of this length, or ever."""

    releases: int
    period_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class RunRecord:
    """A run, without its sequences. Times are in seconds since 1970."""

    id: str
    store_id: str
    team: str
    name: str
    terms: Terms
    measures: tuple[str, ...]
    created: float
    sequence_count: int
    stored_count: int
    released: float | None
    """On a visible data set, when its last sequence came."""
    summary: Summary | None
    """What the team may see. On a hidden data set it is rounded, and follows the release."""
    scorer_version: str | None
    """Of the servers that scored what the summary covers."""
    failure: Problem | None
    """Why a released run has no summary, as far as its team may know."""

    @property
    def complete(self) -> bool:
        """Whether every sequence is stored."""
        return self.stored_count == self.sequence_count

    @property
    def awaits_score(self) -> bool:
        """Whether it is released, and has neither a summary nor a failure yet."""
        return self.released is not None and self.summary is None and self.failure is None


@dataclass(frozen=True, slots=True)
class RunProgress:
    """A run, with the names of the sequences that it lacks and of those whose repeats it dropped."""

    run: RunRecord
    missing: tuple[str, ...]
    kept_first: tuple[str, ...]
    conversions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class KeptMasks:
    """One sequence's prediction on a hidden data set, which is scored later."""

    name: str
    prediction_digest: str
    messages: Sequence[bytes]
    """Compressed, in the order in which they are to be scored. The store does not look inside."""


def no_such_run() -> VosmeterError:
    """The refusal for a run that is gone, or is another team's."""
    return refusal(Reason.NOT_FOUND, "there is no such run; it may have been deleted")
