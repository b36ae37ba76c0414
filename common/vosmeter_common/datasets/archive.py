"""A zip, read in place. Nothing is ever extracted, so no entry's name can reach the disk."""

import io
import weakref
import zipfile
import zlib

from vosmeter_common import limits
from vosmeter_common.datasets.tree import Listing, Tree, check_file_size, is_junk
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.text import composed

_ENTRY_SIGNATURE, _LEAST_ENTRY_BYTES = b"PK\x01\x02", 46
_UTF_8_FLAG, _UNIX_SYSTEMS = 0x800, (3, 19)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
# zipfile puts no bound on what it inflates from bzip2 and LZMA.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class ZipTree(Tree):
    """The folders and files in a zip."""

    def __init__(self, path: str) -> None:
        self._path = path
        try:
            file = _GuardedFile(io.FileIO(path))
            weakref.finalize(self, file.close)
            self._zip = zipfile.ZipFile(file)
        except _DAMAGE as error:
            cause = f"this is not a folder, JSON, a stack of masks, a video or a whole zip ({error})"
            raise refusal(Reason.UNREADABLE, cause, path=path) from None
        entries = self._zip.infolist()
        _check(path, len(entries), limits.MAX_ARCHIVE_ENTRIES, "entries")
        _check(path, sum(each.file_size for each in entries), limits.MAX_ARCHIVE_BYTES, "bytes when inflated")
        self._listings = {path: Listing([], [])}
        self._entries: dict[str, zipfile.ZipInfo] = {}
        self._index(entries)

    def listing(self, folder: str) -> Listing:
        return self._listings.get(folder) or Listing([], [])

    def is_file(self, path: str) -> bool:
        return path in self._entries

    def read(self, path: str) -> bytes:
        check_file_size(self.size_of(path), path)
        return self.read_start(path, self.size_of(path))

    def size_of(self, path: str) -> int:
        return self._entries[path].file_size

    def read_start(self, path: str, size: int) -> bytes:
        entry = self._entries[path]
        if entry.compress_type not in _BOUNDED_METHODS:
            raise refusal(Reason.UNREADABLE, "it is packed with a method other than deflate", path=path)
        try:
            with self._zip.open(entry) as file:
                # Given a size, zipfile inflates no more than that, whatever the entry really holds.
                return file.read(size)
        except _DAMAGE as error:
            cause = "it needs a password" if entry.flag_bits & 1 else f"the zip is damaged here ({error})"
            raise refusal(Reason.UNREADABLE, cause, path=path) from None

    def _index(self, entries: list[zipfile.ZipInfo]) -> None:
        folders: dict[str, str | None] = {}
        for entry in entries:
            # Some Windows tools write backslashes.
            inner, _, name = composed(_name_of(entry)).replace("\\", "/").rpartition("/")
            if inner not in folders:
                folders[inner] = self._add_folder(inner)
            folder = folders[inner]
            if folder and name and not is_junk(name):
                self._listings[folder].files.append(name)
                self._entries[f"{folder}/{name}"] = entry
        for listing in self._listings.values():
            listing.folders.sort()

    def _add_folder(self, inner: str) -> str | None:
        """Its path, or None for junk."""
        names = [name for name in inner.split("/") if name not in ("", ".", "..")]
        _check(self._path, len(names), limits.MAX_NESTING, "levels of folders")
        if any(map(is_junk, names)):
            return None
        folder = self._path
        for name in names:
            parent, folder = folder, f"{folder}/{name}"
            if folder not in self._listings:
                self._listings[folder] = Listing([], [])
                self._listings[parent].folders.append(name)
        _check(self._path, len(self._listings) - 1, limits.MAX_FOLDERS, "folders or more")
        return folder


def _name_of(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux store a name's own bytes, often without the flag; zipfile then reads cp437."""
    has_unicode_field = entry.filename != entry.orig_filename  # Python 3.12 reads Info-ZIP's
    if entry.flag_bits & _UTF_8_FLAG or has_unicode_field or entry.create_system not in _UNIX_SYSTEMS:
        return entry.filename
    return entry.filename.encode("cp437").decode(errors="surrogateescape")


class _GuardedFile(io.BufferedReader):
    """Refuses a huge directory as zipfile reads it, in one piece, and before it is slowly parsed."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or size <= _LEAST_ENTRY_BYTES * limits.MAX_ARCHIVE_ENTRIES:
            return super().read(size)
        _check(self.name, size, limits.MAX_ARCHIVE_DIRECTORY_BYTES, "bytes of directory")
        data = super().read(size)
        _check(self.name, data.count(_ENTRY_SIGNATURE), limits.MAX_ARCHIVE_ENTRIES, "entries")
        return data


def _check(path: str, found: int, limit: int, what: str) -> None:
    if found > limit:
        raise refusal(
            Reason.ARCHIVE_TOO_LARGE, f"the zip has {found:,} {what}; the limit is {limit:,}", path=path
        )
