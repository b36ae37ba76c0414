"""Folders and zips behind one interface. Paths are absolute strings with "/", as messages show them."""

import abc
import os
from typing import NamedTuple

from vosmeter_common import limits
from vosmeter_common.errors import Reason, refusal

_JUNK = frozenset({"__MACOSX", "__pycache__", "@eaDir", "lost+found"})
# Without O_NONBLOCK, opening a pipe would wait for ever.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_USUAL_FILE_BYTES = 2**16


class Listing(NamedTuple):
    """The names in a folder."""

    folders: list[str]
    files: list[str]


class Tree(abc.ABC):
    """Folders and files, on a disk or in a zip. Safe to read from several threads."""

    @abc.abstractmethod
    def listing(self, folder: str) -> Listing:
        """The names in a folder, without junk. Empty if there is no such folder."""

    @abc.abstractmethod
    def is_file(self, path: str) -> bool:
        """Whether there is such a file."""

    @abc.abstractmethod
    def read(self, path: str) -> bytes:
        """A whole file, which may have `MAX_FILE_BYTES`."""

    @abc.abstractmethod
    def read_start(self, path: str, size: int) -> bytes:
        """The first `size` bytes of a file of any size."""

    @abc.abstractmethod
    def size_of(self, path: str) -> int:
        """A file's length in bytes."""

    def exists(self, path: str) -> bool:
        """Whether there is a file, or a folder with content."""
        return self.is_file(path) or any(self.listing(path))

    def real_path(self, path: str) -> str:
        """The path with its links followed."""
        return path


class FolderTree(Tree):
    """The folders and files on the disk. Each folder is listed once."""

    def __init__(self) -> None:
        self._listings: dict[str, Listing] = {}

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = _scan(folder)
        return self._listings[folder]

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def read(self, path: str) -> bytes:
        try:
            descriptor = os.open(path, _READ_FLAGS)
            try:
                # Most masks come whole in one call, with no need to ask for their size.
                data = os.read(descriptor, _USUAL_FILE_BYTES)
                if len(data) < _USUAL_FILE_BYTES:
                    return data
                size = os.fstat(descriptor).st_size
                check_file_size(size, path)
                with open(descriptor, "rb", closefd=False) as rest:
                    return data + rest.read(size)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise refusal(Reason.UNREADABLE, str(error.strerror), path=path) from None

    def read_start(self, path: str, size: int) -> bytes:
        try:
            with open(os.open(path, _READ_FLAGS), "rb") as file:
                return file.read(size) or b""
        except OSError as error:
            raise refusal(Reason.UNREADABLE, str(error.strerror), path=path) from None

    def size_of(self, path: str) -> int:
        return os.path.getsize(path)

    def real_path(self, path: str) -> str:
        return with_slashes(os.path.realpath(path))


def parent_of(path: str) -> str:
    """The folder that holds a path."""
    return path.rpartition("/")[0] or "/"


def name_of(path: str) -> str:
    """The last part of a path."""
    return path.rpartition("/")[2]


def is_junk(name: str) -> bool:
    """Whether a name is that of a hidden file, or of a folder that a system leaves behind."""
    return name[0] == "." or name in _JUNK


def check_file_size(size: int, path: str, limit: int | None = None) -> None:
    """Refuse a file past the limit, which is that of a mask unless it is given."""
    if size > (limit := limit or limits.MAX_FILE_BYTES):
        cause = f"the file has {size:,} bytes; the limit is {limit:,}"
        raise refusal(Reason.MASK_TOO_LARGE, cause, path=path)


def with_slashes(path: str) -> str:
    """A path of this system as trees spell it."""
    return path.replace(os.sep, "/")


def _scan(folder: str) -> Listing:
    folders, files = [], []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                if is_junk(name):
                    continue
                # A broken link to a sequence must show as an empty one, and not just vanish.
                if entry.is_file() or ("." in name and not entry.is_dir()):
                    files.append(name)
                else:
                    folders.append(name)
    except (FileNotFoundError, NotADirectoryError, ValueError):  # a name from metadata may hold a NUL
        pass
    except OSError as error:
        raise refusal(Reason.UNREADABLE, str(error.strerror), path=folder) from None
    return Listing(sorted(folders), files)
