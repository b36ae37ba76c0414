"""Output files: each is checked before the work, never lands on an input, and is replaced whole."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from vosmeter_common.errors import Reason, refusal

AnyPath = str | os.PathLike[str]
_OUR_BEGINNINGS = b'{"format": ', b'[{"format": ', b"<!doctype html"  # of our JSON and of our pages


class OutputCheck:
    """What some work reads and writes, against which each of its output files is checked.

    Inputs that are no paths, such as arrays and None, are skipped. In an input's folder, a new file may be
    made and an earlier output replaced; any other file there may be one that is read.
    """

    def __init__(self, inputs: Iterable[object], outputs: Iterable[AnyPath] = ()) -> None:
        paths = (each for each in inputs if isinstance(each, str | os.PathLike) and os.path.exists(each))  # noqa: PTH110
        self._inputs = {_identity(each): each for each in paths}
        self._outputs: dict[object, list[AnyPath]] = {}
        """By file or folder, the outputs that go there."""
        for each in outputs:
            target = Path(os.path.realpath(each))
            for place in target, *target.parents:
                self._outputs.setdefault(_identity(place), []).append(each)

    def check(self, path: AnyPath) -> None:
        """Refuse a file that cannot be written, or that would replace an input or another output."""
        if _is_stream(path):
            return
        target = Path(os.path.realpath(path))
        if len(sharing := self._outputs.get(_identity(target), [])) > 1:
            raise _refused(path, f"another output, {sharing[sharing[0] == path]}, goes there too")
        if same := self._inputs.get(_identity(target)):
            raise _refused(path, f"it would replace the input {same}")
        for folder in *target.parents, *Path(path).absolute().parents:  # a mask may be a link to elsewhere
            if (around := self._inputs.get(_identity(folder))) and _is_foreign(target):
                raise _refused(path, f"it would replace a file of the input {around}")
        if os.path.lexists(target) and not (target.is_file() and os.access(target, os.W_OK)):
            raise _refused(path, "it is not a file that can be written to")
        check_folder(target.parent)


def check_output(path: AnyPath, inputs: Iterable[object]) -> None:
    """Refuse a lone output file that cannot be written, or that would replace one of the inputs."""
    OutputCheck(inputs).check(path)


def check_folder(path: AnyPath) -> None:
    """Refuse a folder that can be neither written to nor made."""
    folder = Path(path).absolute()
    nearest = next(filter(os.path.lexists, [folder, *folder.parents]))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise _refused(nearest, "it is not a folder that can be written to")


@contextlib.contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """A temporary file's path, with the same name. It takes the place of `path` if the block ends well.

    Missing folders are made. A link is followed, and a replaced file's permissions are kept.
    """
    import shutil
    import tempfile

    if _is_stream(path):
        yield Path(path)
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".vosmeter-", dir=target.parent) as folder:
        temporary = Path(folder, Path(path).name)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file)  # a network disk reports only now that it is full
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def replace_text(path: AnyPath, text: str) -> None:
    """Write UTF-8 text as a whole. If that fails, the file stays as it was."""
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode(errors="backslashreplace"))


def _is_stream(path: AnyPath) -> bool:
    """Whether it is a pipe or a device, such as /dev/stdout, which is written to and never replaced."""
    if not os.path.exists(path) or Path(path).is_dir():  # noqa: PTH110
        return False
    return not Path(path).is_file() or Path(path).parent.as_posix() in ("/dev", "/dev/fd", "/proc/self/fd")


def _identity(path: AnyPath) -> object:
    """A value that all paths of one file or folder share, whether or not it exists yet."""
    try:
        found = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino


def _is_foreign(path: Path) -> bool:
    """Whether the file holds something that is not an output of ours."""
    if not os.access(path, os.R_OK) or not path.is_file():
        return False
    with path.open("rb") as file:
        beginning = file.read(64).lstrip().lower()
    return bool(beginning) and not beginning.startswith(_OUR_BEGINNINGS)


def _refused(path: AnyPath, cause: str) -> Exception:
    return refusal(Reason.BAD_OPTION, f"{cause}; choose another path", path=str(path))
