"""Makes a public function's errors advise its own arguments."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from vosmeter_common.advice import Interface
from vosmeter_common.errors import VosmeterError

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def advising(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """A decorator. The fixes of the function's errors then name its arguments, but not those given."""

    @functools.wraps(function)
    def advised(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        try:
            return function(*arguments, **keywords)
        except VosmeterError as error:
            signature = inspect.signature(function)
            names, passed = list(signature.parameters), signature.bind(*arguments, **keywords).arguments
            if "conversions" in names:  # as **conversions
                from vosmeter.files.conversions import Conversions

                names += (each.name for each in dataclasses.fields(Conversions))
            given = {
                name.replace("_", "-"): str(value) if isinstance(value, str | int) else ""
                for name, value in (passed | keywords).items()
                if value is not None and value is not False
            }
            error.advise_for(Interface("python", [each.replace("_", "-") for each in names], given))
            raise

    return advised
