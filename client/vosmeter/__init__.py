"""Exact, fast J, F and T scores for video object segmentation.

Names are imported at their first use, so that the command line starts at once.
"""

import importlib.util
from typing import TYPE_CHECKING, Any

from vosmeter_common import __version__ as __version__

if TYPE_CHECKING:
    from vosmeter._public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if importlib.util.find_spec(f"{__name__}.{name}"):
        return importlib.import_module(f"{__name__}.{name}")
    public = importlib.import_module(f"{__name__}._public")
    if name != "__all__" and name not in public.__all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(public, name))


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "aio"]
