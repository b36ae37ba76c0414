"""Work on many frames in lockstep, so that their kernel calls share one release of the GIL.

A kernel on a 480p frame takes about as long as waking a thread that waited for the GIL. So threads only
overlap if each stays out of Python for many calls at a time.
"""

from collections.abc import Generator, Iterable
from typing import Any, TypeVar

import numpy as np

from vosmeter_common.native.arrays import Bytes, Int64s
from vosmeter_common.native.bits import word_at
from vosmeter_common.native.foreign import call_c
from vosmeter_common.native.kernels import Call, kernel

Result = TypeVar("Result")
Steps = Generator[Call, int, Result]
"""A function that says `answer = yield some_kernel.later(...)` where it would call the kernel."""


def alone(steps: Steps[Result]) -> Result:
    """The result of one job, whose calls are made one by one."""
    answer: Any = None
    try:
        while True:
            answer = steps.send(answer).run()
    except StopIteration as stop:
        return stop.value  # type: ignore[no-any-return]


def together(jobs: Iterable[Steps[Result]]) -> list[Result]:
    """The jobs' results. It takes every job to its next call, makes all those calls, and so on."""
    steps = list(jobs)
    results: list[Any] = [None] * len(steps)
    answered: Iterable[tuple[int, Any]] = enumerate(results)
    while True:
        waiting, calls = [], []
        for index, answer in answered:
            try:
                calls.append(steps[index].send(answer))
                waiting.append(index)
            except StopIteration as stop:
                results[index] = stop.value
        if not calls:
            return results
        answered = zip(waiting, _answers(calls), strict=True)


def _answers(calls: list[Call]) -> list[int]:
    if len(calls) < 2:
        return [call.run() for call in calls]
    returned = np.array([len(call.words) for call in calls], np.int64)
    _run_all(np.frombuffer(b"".join([call.words for call in calls]), np.uint8), returned)
    return [call.kernel.answer(word) for call, word in zip(calls, returned.tolist(), strict=True)]


@kernel
def _run_all(calls: Bytes, returned: Int64s) -> int:
    """Makes the calls, whose words lie end to end. In `returned`, each one's answer replaces its length."""
    start = 0
    for index in range(len(returned)):
        words = calls[start:]
        start += returned[index]
        returned[index] = call_c(word_at(words, 0), words.ctypes.data)
    return 0
