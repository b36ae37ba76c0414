"""Errors to and from gRPC statuses."""

from grpc import RpcError, StatusCode

from vosmeter_common import errors
from vosmeter_common.errors import Reason, VosmeterError, refusal

REASON_TRAILER = "vosmeter-reason"
# The text is percent-encoded into a trailer, and gRPC begins to refuse trailers at 8 KiB.
_MOST_TEXT_BYTES = 2_000

_CODES: dict[type[VosmeterError], StatusCode] = {
    errors.InvalidInputError: StatusCode.INVALID_ARGUMENT,
    errors.IncompleteError: StatusCode.FAILED_PRECONDITION,
    errors.MisconfiguredError: StatusCode.FAILED_PRECONDITION,
    errors.LimitError: StatusCode.RESOURCE_EXHAUSTED,
    errors.OverloadedError: StatusCode.RESOURCE_EXHAUSTED,
    errors.ConflictError: StatusCode.ALREADY_EXISTS,
    errors.NotFoundError: StatusCode.NOT_FOUND,
    errors.AuthenticationError: StatusCode.UNAUTHENTICATED,
    errors.PermissionDeniedError: StatusCode.PERMISSION_DENIED,
    errors.AbandonedError: StatusCode.ABORTED,
    errors.UnavailableError: StatusCode.UNAVAILABLE,
    errors.DeadlineError: StatusCode.DEADLINE_EXCEEDED,
    errors.InternalError: StatusCode.INTERNAL,
}
# What gRPC itself or a proxy says. Any other code without a reason is a connection that broke.
_BARE_REASONS = {
    StatusCode.RESOURCE_EXHAUSTED: Reason.MESSAGE_TOO_LARGE,
    StatusCode.DEADLINE_EXCEEDED: Reason.DEADLINE,
    StatusCode.UNIMPLEMENTED: Reason.MISCONFIGURED,
    StatusCode.UNAUTHENTICATED: Reason.UNAUTHENTICATED,
    StatusCode.PERMISSION_DENIED: Reason.PERMISSION_DENIED,
}


def status_of(error: VosmeterError) -> tuple[StatusCode, str, tuple[tuple[str, str]]]:
    """The code, the text and the trailing metadata."""
    text = str(error.problems[0]).encode()[:_MOST_TEXT_BYTES].decode(errors="ignore")
    return _CODES[error.reason.error], text, ((REASON_TRAILER, error.reason.value),)


def reason_named(value: str) -> Reason:
    """A newer server may give a reason that this version lacks; its text still tells the cause."""
    return next((each for each in Reason if each.value == value), Reason.BAD_OPTION)


def trailers_of(failure: RpcError) -> dict[str, str]:
    """A failed call's trailing metadata."""
    return dict(failure.trailing_metadata() or ())  # type: ignore[arg-type]


def error_from(failure: RpcError, target: str) -> VosmeterError:
    """The error that a failed call to `target` stands for."""
    trailers = trailers_of(failure)
    if REASON_TRAILER in trailers:
        return refusal(reason_named(trailers[REASON_TRAILER]), failure.details() or "")
    reason = _BARE_REASONS.get(failure.code(), Reason.UNAVAILABLE)
    return refusal(reason, f"the call to {target} failed with {failure.code().name}: {failure.details()}")
