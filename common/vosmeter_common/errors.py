"""Everything that vosmeter refuses: the reasons, and the exception that each one raises."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from vosmeter_common.advice import Interface

Side = Literal["prediction", "truth"]


class VosmeterError(Exception):
    """The base of all errors. `problems` holds every cause found; `reason` is that of the first."""

    def __init__(self, *problems: "Problem") -> None:
        super().__init__(*problems)
        self.problems = problems

    @property
    def reason(self) -> "Reason":
        """The first problem's reason."""
        return self.problems[0].reason

    def advise_for(self, interface: Interface) -> "VosmeterError":
        """This error, whose fixes from now on name the options of that command or function."""
        self.problems = self.args = tuple(replace(each, interface=interface) for each in self.problems)
        return self

    def __str__(self) -> str:
        first, others = self.problems[0], len(self.problems) - 1
        more = f"({others} more in .problems)" if others else ""
        return " ".join(filter(None, [f"{first}.", first.fix, more]))


class InvalidInputError(VosmeterError, ValueError):
    """The masks or the options are wrong."""


class IncompleteError(VosmeterError):
    """Frames or sequences that the result needs have not arrived."""


class LimitError(VosmeterError):
    """The input is past a stated limit, or a quota is used up. Trying again will not help."""


class ConflictError(VosmeterError):
    """The name is already taken by other masks or other settings."""


class NotFoundError(VosmeterError):
    """There is no such file, data set, sequence or run."""


class AuthenticationError(VosmeterError):
    """The token is missing or unknown."""


class PermissionDeniedError(VosmeterError):
    """The caller may not do this."""


class MisconfiguredError(VosmeterError):
    """The servers are not set up for this."""


class AbandonedError(VosmeterError):
    """The sequence ended without its finish, so it has no result."""


class OverloadedError(VosmeterError):
    """The server is full. The SDK tries again by itself until its deadline."""


class UnavailableError(VosmeterError):
    """No server, or the server's store, could be reached."""


class DeadlineError(VosmeterError, TimeoutError):
    """The other end made no progress in time."""


class InternalError(VosmeterError):
    """A fault in vosmeter."""


class Reason(enum.Enum):
    """Why something was refused. The value travels in the `vosmeter-reason` trailer."""

    error: type[VosmeterError]
    advice: str
    """What to do about it, in the form that `Interface` words."""

    def __new__(cls, value: str, *_: Any) -> "Reason":
        member = object.__new__(cls)
        member._value_ = value
        return member

    def __init__(self, _value: str, error: type[VosmeterError] = InvalidInputError, advice: str = "") -> None:
        self.error, self.advice = error, advice

    BAD_OPTION = "bad-option"
    BAD_ARRAY = "bad-array"
    MESSAGE_ORDER = "message-order", InvalidInputError, "Send the config, then frames, then the finish."
    CORRUPT_MASK = "corrupt-mask", InvalidInputError, "Write or copy the mask again."
    NOT_LABELS = "not-labels", InvalidInputError, "Save each pixel's id, without smoothing."
    PALETTE_AS_GREY = (
        "palette-as-grey",
        InvalidInputError,
        "Save the ids themselves, as Image.fromarray(ids).save(path) does, without .convert('L').",
    )
    UNKNOWN_COLOURS = "unknown-colours", InvalidInputError, "Save the ids in a palette or grey PNG."
    VARYING_ALPHA = (
        "varying-alpha",
        InvalidInputError,
        "Save the mask without an alpha. If the alpha is the mask, pass `--channel alpha`.",
    )
    SIZE_MISMATCH = "size-mismatch", InvalidInputError, "Save all of a sequence's masks at one size."
    DIFFERENT_REPEAT = (
        "different-repeat",
        InvalidInputError,
        'Send each frame once or the same each time, or open the sequence with on_conflict="keep-first".',
    )
    MIXED_TRUTH = "mixed-truth", InvalidInputError, "Declare the frames that have truth with frames=."
    BINARY_CONTRADICTED = (
        "binary-contradicted",
        InvalidInputError,
        "Use the same ids in every frame. If 255 is not the object, pass `--labelled`.",
    )
    MIXED_FORMS = "mixed-forms", InvalidInputError, "Save every frame's ids as grey of 8 or 16 bits."
    PALETTE_REORDERED = (
        "palette-reordered",
        InvalidInputError,
        "Use the files as they were before they were optimised or converted, or save the ids as grey.",
    )
    MERGED_OBJECTS = "merged-objects", InvalidInputError, "Give each object its id."
    UNKNOWN_ID = "unknown-id", InvalidInputError, "Use the truth's ids."
    LATE_OBJECT = "late-object", InvalidInputError
    TOO_MANY_PROPOSALS = "too-many-proposals", InvalidInputError, "Keep the best 20, numbered from 1."
    NOTHING_TO_SCORE = (
        "nothing-to-score",
        InvalidInputError,
        "A sequence needs an object and frames to score. Name the others with `--sequences` to leave it out.",
    )
    BAD_TAGS = "bad-tags", InvalidInputError, "Give a db_info file, or a CSV with rows like bear,FM OCC."
    BAD_LAYOUT = "bad-layout"
    BAD_METADATA = "bad-metadata", InvalidInputError, "Download the benchmark's metadata and masks again."
    UNKNOWN_BENCHMARK = (
        "unknown-benchmark",
        InvalidInputError,
        "If a protocol has that benchmark's rules, name it with `--protocol`.",
    )
    UNREADABLE = (
        "unreadable",
        InvalidInputError,
        "Check the path and its permissions, or copy or zip it again.",
    )
    FRAME_OFFSET = "frame-offset", InvalidInputError, "Give the files the truth's numbers."
    NOT_COMPARABLE = "not-comparable", InvalidInputError, "Score both on the same truth and protocol."
    MISSING_FRAME = "missing-frame", IncompleteError, "Every scored frame needs a mask, even an empty one."
    MISSING_SEQUENCE = (
        "missing-sequence",
        IncompleteError,
        "Add the masks of every sequence. Or score a part on purpose, with `--sequences`.",
    )
    RUN_INCOMPLETE = "run-incomplete", IncompleteError
    MASK_TOO_LARGE = "mask-too-large", LimitError
    MESSAGE_TOO_LARGE = "message-too-large", LimitError
    ARCHIVE_TOO_LARGE = "archive-too-large", LimitError
    TOO_MANY_OBJECTS = "too-many-objects", LimitError
    TOO_MANY_FRAMES = "too-many-frames", LimitError
    TOO_MANY_WAITING = "too-many-waiting", LimitError, "Send the frames closer to their order."
    QUOTA = "quota", LimitError
    CONFLICT = "conflict", ConflictError
    NOT_FOUND = "not-found", NotFoundError
    UNAUTHENTICATED = (
        "unauthenticated",
        AuthenticationError,
        "Set VOSMETER_TOKEN to your token. Or pass `--token|token=`.",
    )
    PERMISSION_DENIED = "permission-denied", PermissionDeniedError
    CLOSED = "closed", PermissionDeniedError
    MISCONFIGURED = "misconfigured", MisconfiguredError
    STORE_MISMATCH = "store-mismatch", MisconfiguredError, "Start every replica with the same store."
    ABANDONED = "abandoned", AbandonedError
    OVERLOADED = "overloaded", OverloadedError
    UNAVAILABLE = "unavailable", UnavailableError
    IDLE = "idle", DeadlineError
    DEADLINE = "deadline", DeadlineError
    INTERNAL = "internal", InternalError


@dataclass(frozen=True, slots=True)
class Problem:
    """One cause, and where it lies as far as that is known."""

    reason: Reason
    cause: str
    sequence: str | None = None
    frame: int | None = None
    side: Side | None = None
    path: str | None = None
    advice: str = field(default="", repr=False)
    """What to do in this case, beyond the reason's advice."""
    interface: Interface = field(default_factory=Interface, repr=False, compare=False)

    @property
    def fix(self) -> str:
        """What to do about it in the command or function that raised it. Empty if the cause says that."""
        return self.interface.worded(f"{self.reason.advice} {self.advice}".strip())

    def __str__(self) -> str:
        places = [
            None if self.sequence is None else f"sequence {self.sequence!r}",
            None if self.frame is None else f"frame {self.frame}",
            self.path or self.side,
        ]
        place = ", ".join(filter(None, places))
        return f"{place}: {self.cause}" if place else self.cause


def error_of(problems: Sequence[Problem]) -> VosmeterError:
    """The error that holds these problems. The first one decides its class."""
    return problems[0].reason.error(*problems)


def refusal(reason: Reason, cause: str, **place: Any) -> VosmeterError:
    """The error to raise. `cause` has no full stop; `place` takes the other fields of `Problem`."""
    return error_of([Problem(reason, cause, **place)])
