"""Keeps the sender's folders out of a page, which is made to be passed on."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePath, PurePosixPath, PureWindowsPath

from vosmeter_common.datasets.dataset import is_resolution

_GENERIC = "Annotations", "results.json"


def is_absolute(name: str) -> bool:
    """Whether a name is an absolute path, on whichever system it was written."""
    return _path(name).is_absolute()


def short_name(name: str) -> str:
    """The last part of an absolute path that tells whose masks these are. Any other name stays whole."""
    if not is_absolute(name):
        return name
    parts = list(_path(name).parts[1:])
    while len(parts) > 1 and (is_resolution(parts[-1]) or parts[-1].startswith(_GENERIC)):
        parts.pop()
    return parts[-1].removesuffix(".zip") if parts else ""


def path_remover(names: Iterable[str | None]) -> Callable[[str], str]:
    """A function that takes the folders above these paths out of a text."""
    folders = {each for name in names if name and is_absolute(name) for each in _path(name).parents[:-1]}
    spellings = sorted(
        {text for each in folders for text in (str(each), each.as_posix())}, key=len, reverse=True
    )
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, spellings))})(?:[/\\]|(?![\w-]))")
    return lambda text: pattern.sub("…/", text) if spellings else text


def _path(name: str) -> PurePath:
    return PureWindowsPath(name) if PureWindowsPath(name).drive else PurePosixPath(name)
