"""Scoring over gRPC. A stream that breaks is replayed on the next replica."""

import contextlib
import math
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import grpc

from vosmeter._transport.channels import Replica
from vosmeter._transport.replicas import Replicas
from vosmeter._transport.settings import Connection
from vosmeter._transport.spool import Spool, encoded
from vosmeter_common import forks
from vosmeter_common.errors import (
    DeadlineError,
    Problem,
    Reason,
    UnavailableError,
    VosmeterError,
    error_of,
    refusal,
)
from vosmeter_common.listener import Ending, Listener
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Answers, Frame, SequenceConfig
from vosmeter_common.wire.requests import dump_config
from vosmeter_common.wire.responses import load_answers, load_problems, load_result
from vosmeter_common.wire.status import REASON_TRAILER, trailers_of
from vosmeter_common.wire.v1 import scorer_pb2

_METHOD = "/vosmeter.v1.ScorerService/ScoreSequence"
_ROLL_CALL_SECONDS = 5
Request = scorer_pb2.ScoreSequenceRequest


class RemoteTransport:
    """The `Transport` to a server's replicas."""

    def __init__(self, connection: Connection) -> None:
        self.replicas = Replicas(connection)

    def open(self, config: SequenceConfig, listener: Listener) -> "RemoteLine":
        """The line of a new sequence, which begins at the next replica."""
        return RemoteLine(self.replicas, config, listener)

    def call(self, stub: type[Any], method: str, request: Any) -> Any:
        """A call's answer, from the first replica that gives one."""
        attempts = self.replicas.attempts()
        while True:
            try:
                return self.call_once(attempts.replica, stub, method, request)
            except VosmeterError as error:
                attempts.failed(error)

    def call_each(self, stub: type[Any], method: str, request: Any) -> list[Any]:
        """The answers of the replicas that are up."""
        answers = []
        for replica in self.replicas.all:
            with contextlib.suppress(UnavailableError, DeadlineError):
                answers.append(self.call_once(replica, stub, method, request, _ROLL_CALL_SECONDS))
        return answers or [self.call(stub, method, request)]

    def call_once(
        self, replica: Replica, stub: type[Any], method: str, request: Any, timeout: float = math.inf
    ) -> Any:
        """One try of a call, on this replica."""
        options = {
            "metadata": self.replicas.metadata,
            "timeout": min(timeout, self.replicas.connection.timeout),
        }
        ended = threading.Event()
        try:
            with forks.postponed():
                channel = replica.channel
                rpc = getattr(stub(channel), method)
                is_unary = isinstance(rpc, grpc.UnaryUnaryMultiCallable)
                call = (rpc.future if is_unary else rpc)(request, **options)
            with forks.preceded_by(ended.wait):
                answer = call.result() if is_unary else list(call)
                # If it closes just as the call ends, gRPC can drop messages and still say OK.
                if replica.has_closed(channel):
                    raise refusal(Reason.UNAVAILABLE, f"the call to {replica.target} was cut short")
        except grpc.RpcError as failure:
            # A replica that says its store is down has been reached.
            self.replicas.was_reached |= REASON_TRAILER in trailers_of(failure)
            raise self.replicas.error_from(failure, replica.target) from None
        finally:
            ended.set()
        self.replicas.was_reached = True
        return answer

    def close(self) -> None:
        """Close the channels."""
        self.replicas.close()


class RemoteLine:
    """The `Line` of one sequence over gRPC. It keeps the frames, and sends them on a thread of its own."""

    def __init__(self, replicas: Replicas, config: SequenceConfig, listener: Listener) -> None:
        self._replicas, self._listener, self._name = replicas, listener, config.name
        opening = Request(config=dump_config(config))
        opening.config.small_batches = True
        self._config = opening.SerializeToString()
        self._attempts = replicas.attempts()
        self._changed = threading.Condition()
        self._spool = Spool(config.name)
        self._call: Any = None
        self._attempt = self._answered = 0
        self._is_finishing = False
        self._last_sign_of_life = self._owed_since = time.monotonic()
        self._last_failure: VosmeterError | None = None
        self._stall: VosmeterError | None = None
        threading.Thread(target=self._run, name="vosmeter-stream", daemon=True).start()

    def put(self, frames: Sequence[Frame]) -> None:
        """Keep frames, and have them sent."""
        # Encoded on the caller's thread: gRPC would lose an exception inside its request iterator.
        parts = list(encoded(frames, self._name))
        with self._changed:
            self._start_clock()
            for part in () if self._attempts.given_up.is_set() else parts:
                self._spool.append(*part)
            self._changed.notify_all()

    def finish(self) -> None:
        """Have the finish sent after the last frame."""
        with self._changed:
            self._start_clock()
            self._is_finishing = True
            self._changed.notify_all()

    def cancel(self) -> None:
        """Hang up, and try no further."""
        with self._changed:
            self._attempts.given_up.set()
            self._spool.close()
            self._changed.notify_all()
            call = self._call
        if call is not None:
            call.cancel()

    def check_deadline(self) -> float:
        """The seconds until the server counts as silent. If it does, try another or give up."""
        timeout = self._replicas.connection.timeout
        if (left := self._last_sign_of_life + timeout - time.monotonic()) > 0:
            return left
        call = self._call
        if call is not None and not call.done() and self._attempts.outlives_silence():
            self._last_sign_of_life = time.monotonic()
            call.cancel()  # as if it had broken, so it is replayed
            return timeout
        cause = f"the server gave no answer for {timeout:g} s"
        self._stall = self._last_failure or refusal(Reason.DEADLINE, cause)
        self.cancel()
        return timeout

    def _start_clock(self) -> None:
        """The server owes nothing while the caller is busy elsewhere."""
        if self._answered == self._spool.frame_count:
            self._last_sign_of_life = self._owed_since = time.monotonic()

    def _is_owed(self) -> bool:
        return self._is_finishing or self._answered < self._spool.frame_count

    def _wait_for_what_is_owed(self, seconds: float) -> None:
        """Before a fork cuts the call. Or else forks in quick succession would let no replay catch up."""
        call, frame_count, is_finishing = self._call, self._spool.frame_count, self._is_finishing
        deadline = time.monotonic() + seconds
        while call is not None and not call.done() and (is_finishing or self._answered < frame_count):
            if time.monotonic() >= deadline:
                return
            time.sleep(0.001)

    def _run(self) -> None:
        ending: Ending
        try:
            with forks.preceded_by(self._wait_for_what_is_owed):
                ending = self._until_done()
        except VosmeterError as error:
            problems = (self._stall or error).problems
            is_named = repr(self._name) in str(problems[0])
            ending = error_of([each if is_named else replace(each, sequence=self._name) for each in problems])
        except Exception as error:  # a caller must never be left waiting
            ending = refusal(Reason.INTERNAL, f"the stream failed: {error!r}", sequence=self._name)
        self._call = None
        self.cancel()
        self._listener.on_end(ending)

    def _until_done(self) -> SequenceResult:
        while True:
            began = time.monotonic()
            try:
                if (result := self._try(self._attempts.replica)) is not None:
                    return result
                with self._changed:  # not at once, since a pool forks its workers one after another
                    self._changed.wait_for(lambda: self._is_owed() or self._attempts.given_up.is_set())
                self._excuse_idling(began)
            except VosmeterError as error:
                self._excuse_idling(began)
                self._last_failure = None if self._call and self._call.cancelled() else error
                self._attempts.failed(error)

    def _excuse_idling(self, began: float) -> None:
        self._attempts.excuse(max(0, (self._owed_since if self._is_owed() else time.monotonic()) - began))

    def _try(self, replica: Replica) -> SequenceResult | None:
        """None if a fork cut the call."""
        with forks.postponed(), self._changed:
            if self._attempts.given_up.is_set():
                raise refusal(Reason.ABANDONED, "the sequence was abandoned")
            channel = replica.channel
            method: Any = channel.stream_stream(_METHOD, None, scorer_pb2.ScoreSequenceResponse.FromString)
            self._attempt += 1
            self._changed.notify_all()
            self._call = method(self._requests(self._attempt), metadata=self._replicas.metadata)
        answered, summary = 0, None
        problems: list[Problem] = []
        try:
            for response in self._call:
                self._last_sign_of_life, self._last_failure = time.monotonic(), None
                kind = response.WhichOneof("message")
                if kind == "scores":
                    answered += response.scores.frames_answered
                    self._pass_on(load_answers(response.scores), answered - self._answered)
                elif kind == "problems":
                    problems = load_problems(response.problems)
                elif kind == "summary":
                    summary = response.summary
        except grpc.RpcError as failure:
            if summary is None:
                is_cut = failure.code() is grpc.StatusCode.CANCELLED and not self._call.cancelled()
                if is_cut and replica.has_closed(channel):
                    return None
                error = error_of(problems) if problems else self._replicas.error_from(failure, replica.target)
                raise error from None
        if summary is None:
            raise refusal(Reason.UNAVAILABLE, f"{replica.target} ended the stream without a summary")
        return replace(load_result(summary.result), name=self._name)

    def _pass_on(self, answers: Answers, new: int) -> None:
        """A replay answers again what the caller already has."""
        if new > 0:
            self._answered += new
            self._attempts.progressed()
            self._listener.on_answers(Answers(new, answers.scores[-new:]))

    def _requests(self, attempt: int) -> Iterator[bytes]:
        yield self._config
        sent = 0
        while True:
            with self._changed:
                while attempt == self._attempt and not self._attempts.given_up.is_set():
                    if sent < len(self._spool) or self._is_finishing:
                        break
                    self._changed.wait()
                else:
                    return
                if sent == len(self._spool):
                    break
                batch, sent = self._spool.batch_from(sent)
            yield batch
        yield Request(finish=scorer_pb2.Finish(frames_sent=self._spool.frame_count)).SerializeToString()
