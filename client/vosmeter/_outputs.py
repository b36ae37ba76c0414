"""Output files: each is checked before the work, never lands on an input, and is replaced whole."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from vosmeter_common.errors import Reason, refusal

AnyPath = str | os.PathLike[str]
_OUR_BEGINNINGS = b'{"format": ', b'[{"format": ', b"<!doctype html"  # of our JSON and of our pages


def check_output(path: AnyPath, inputs: Iterable[object] = (), outputs: Iterable[AnyPath] = ()) -> None:
    """Refuse a file that cannot be written, or that would replace one of the inputs or other outputs.

    Inputs that are no paths, such as arrays and None, are skipped. In an input's folder, a new file may be
    made and an earlier output replaced; any other file there may be one that is read.
    """
    if _is_stream(path):
        return
    target = Path(os.path.realpath(path))
    for other in outputs:
        if _is_same(target, other) or target in Path(os.path.realpath(other)).parents:
            raise _refused(path, f"another output, {other}, goes there too")
    for each in inputs:
        if not isinstance(each, str | os.PathLike) or not os.path.exists(each):  # noqa: PTH110
            continue
        if _is_same(target, each):
            raise _refused(path, f"it would replace the input {each}")
        folders = *target.parents, *Path(path).absolute().parents  # a mask may be a link to elsewhere
        if any(_is_same(folder, each) for folder in folders) and _is_foreign(target):
            raise _refused(path, f"it would replace a file of the input {each}")
    if os.path.lexists(target) and not (target.is_file() and os.access(target, os.W_OK)):
        raise _refused(path, "it is not a file that can be written to")
    check_folder(target.parent)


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


def _is_same(one: AnyPath, other: AnyPath) -> bool:
    try:
        return Path(one).samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _is_foreign(path: Path) -> bool:
    """Whether the file holds something that is not an output of ours."""
    if not os.access(path, os.R_OK) or not path.is_file():
        return False
    with path.open("rb") as file:
        beginning = file.read(64).lstrip().lower()
    return bool(beginning) and not beginning.startswith(_OUR_BEGINNINGS)


def _refused(path: AnyPath, cause: str) -> Exception:
    return refusal(Reason.BAD_OPTION, f"{cause}; choose another path", path=str(path))
