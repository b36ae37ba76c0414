"""Lists of sequences: the user's own, and those under a data set's ImageSets."""

import os
from collections.abc import Collection, Iterable

from vosmeter_common import limits
from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.tree import check_file_size, name_of
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import PROTOCOLS
from vosmeter_common.protocols.units import ImageSet
from vosmeter_common.text import composed

SequenceChoice = str | os.PathLike[str] | Iterable[str]


def chosen_sequences(choice: SequenceChoice) -> list[str]:
    """The names in a file, in "a,b", or in a list."""
    if isinstance(choice, os.PathLike) or (isinstance(choice, str) and _is_list_file(choice)):
        path = os.fspath(choice)
        names = _names(text_lines(_read_list(path), path))
    else:
        names = [name.strip() for name in choice.split(",")] if isinstance(choice, str) else list(choice)
    if not any(names):
        raise refusal(Reason.BAD_OPTION, "the list of sequences is empty")
    return list(dict.fromkeys(map(composed, filter(None, names))))


def named_set(dataset: Dataset, name: str, protocol: str | None, predicted: Collection[str]) -> ImageSet:
    """`name` is "val" or "2016/val". Between years, the protocol decides, then the prediction."""
    sets = _image_sets(dataset, protocol)
    matches = [each for each in sets if name in (each.name, name_of(each.name))]
    if not matches:
        known = (
            f"choose from {', '.join(sorted(each.name for each in sets))}" if sets else "it has no ImageSets"
        )
        raise refusal(Reason.NOT_FOUND, f"the truth has no set {name!r}; {known}", path=dataset.path)
    exact = [each for each in matches if protocol is None and each.sequences == set(predicted)]
    return (exact or matches)[0]


def predicted_set(dataset: Dataset, protocol: str | None, predicted: Collection[str]) -> ImageSet | None:
    """The smallest set that holds all that was predicted. If that is more, the rest is reported missing."""
    known = {name for name in predicted if name in dataset.sequences}
    sets = [
        each for each in _image_sets(dataset, protocol) if known <= each.sequences <= dataset.sequences.keys()
    ]
    return min(sets, key=lambda each: len(each.sequences)) if sets and known else None


def _image_sets(dataset: Dataset, protocol: str | None) -> list[ImageSet]:
    """Those that suit the protocol and the resolution come first."""
    top, tree = dataset.beside("ImageSets"), dataset.tree
    if top is None or tree is None:
        return []
    sets = []
    for prefix in ("", *(f"{name}/" for name in tree.listing(top).folders)):
        for file in sorted(tree.listing(f"{top}/{prefix}".rstrip("/")).files):
            if file.endswith(".txt"):
                path = f"{top}/{prefix}{file}"
                lines = text_lines(tree.read(path), path)
                lists_frames = any(map(_is_two_paths, lines[:1]))
                sets.append(
                    ImageSet(prefix + file.removesuffix(".txt"), frozenset(_names(lines)), lists_frames)
                )

    def rank(image_set: ImageSet) -> tuple[bool, bool, bool]:
        owners = [name for name, each in PROTOCOLS.items() if each.owns_set(image_set)]
        has_resolution = image_set.name.startswith(f"{name_of(dataset.path)}/")
        return protocol not in owners, bool(owners), not has_resolution

    return sorted((each for each in sets if each.sequences), key=rank)


def _is_list_file(choice: str) -> bool:
    # A mistyped path is reported as one. An expression's name has slashes too, but not in front.
    return os.path.isfile(choice) or choice.startswith(("/", "./", "../", "~")) or choice.endswith(".txt")


def _read_list(path: str) -> bytes:
    """To its end, since it may be a pipe that is still being written."""
    try:
        with open(path, "rb") as file:
            data = file.read(limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise refusal(Reason.UNREADABLE, str(error.strerror), path=path) from None
    check_file_size(len(data), path)
    return data


def text_lines(data: bytes, path: str) -> list[str]:
    """The lines of a UTF-8 file that are not blank."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise refusal(Reason.BAD_OPTION, "this list is not UTF-8 text; save it as UTF-8", path=path)
    return [line.strip() for line in composed(text).splitlines() if line.strip()]


def _names(lines: list[str]) -> list[str]:
    return [line.split()[1].split("/")[-2] if _is_two_paths(line) else line for line in lines]


def _is_two_paths(line: str) -> bool:
    """DAVIS 2016 has a line for each frame: `/JPEGImages/.../00000.jpg /Annotations/.../bear/00000.png`."""
    words = line.split()
    return len(words) == 2 and all("/" in word for word in words)
