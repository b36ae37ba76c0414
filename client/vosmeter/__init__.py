"""Exact, fast J, F and T scores for video object segmentation.

Each name is imported at its first use, so that a program loads only what it needs.
"""

import functools
import importlib.util
from typing import TYPE_CHECKING, Any

from vosmeter_common import __version__ as __version__

if TYPE_CHECKING:
    from vosmeter._public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if importlib.util.find_spec(f"{__name__}.{name}"):
        return importlib.import_module(f"{__name__}.{name}")
    if name == "__all__":
        return sorted(_modules())
    if name not in _modules():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(importlib.import_module(_modules()[name]), name))


@functools.cache
def _modules() -> dict[str, str]:
    """By public name, the module that has it. `_public.py` is only read: to run it would import all."""
    import ast
    import pkgutil

    source = ast.parse(pkgutil.get_data(__name__, "_public.py") or b"")
    imports = (node for node in source.body if isinstance(node, ast.ImportFrom))
    return {alias.name: str(node.module) for node in imports for alias in node.names}


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "aio"]
