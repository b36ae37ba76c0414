"""Less usual layouts: masks in a subfolder, stacks, a folder for each frame."""

import contextlib
import re
from collections.abc import Collection, Iterable, Mapping

from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.names import is_array_name, is_jpeg_name, is_mask_name, is_number, is_stack_name
from vosmeter_common.datasets.sequences import FrameFolder, SequenceFiles
from vosmeter_common.datasets.tree import Tree
from vosmeter_common.errors import Reason, VosmeterError, refusal

_MASKS_FOLDER = re.compile(
    r"(.*[-_ ])?(gt|ground[-_ ]?truth|masks?|labels?|annotations?|segs?|segmentations?|pha)", re.IGNORECASE
)
_FEWEST_FRAME_FOLDERS = 3


def masks_in_subfolders(
    tree: Tree, root: str, subfolders: Mapping[str, list[str]], expected: Collection[str] | None
) -> dict[str, SequenceFiles]:
    """The videos of `video/SUBFOLDER/frame.png`. `subfolders` has, by video, those that hold frames.

    A wrapper around one sequence has the same shape, so the names must show which this is.
    """
    chosen = {}
    for video, names in subfolders.items():
        names = [each for each in names if not holds_jpegs(tree, f"{root}/{video}/{each}")]
        names = [each for each in names if _MASKS_FOLDER.fullmatch(each)] or names
        if len(names) == 1 and not is_number(names[0]) and names[0] not in (expected or ()):
            chosen[video] = names[0]
    is_regular = len(chosen) > 1 and len(set(chosen.values())) == 1
    if not is_regular or expected is not None:
        chosen = {
            video: name
            for video, name in chosen.items()
            if (video in expected if expected is not None else _MASKS_FOLDER.fullmatch(name))
        }
    if chosen and expected is None:
        # A video that lost its masks must not drop out unseen.
        usual = min(chosen.values())
        pictured = [
            video
            for video, names in subfolders.items()
            if names or usual in tree.listing(f"{root}/{video}").folders
        ]
        chosen = dict.fromkeys(pictured, usual) | chosen
    return {video: FrameFolder(tree, f"{root}/{video}/{name}") for video, name in chosen.items()}


def holds_jpegs(tree: Tree, folder: str) -> bool:
    """Whether all of a folder's frames are JPEG, as a video's own pictures are."""
    names = list(filter(is_mask_name, tree.listing(folder).files))
    return bool(names) and all(map(is_jpeg_name, names))


def stacks_among(tree: Tree, folder: str, names: Iterable[str]) -> dict[str, SequenceFiles]:
    """The sequences that these files of a folder hold."""
    found: dict[str, SequenceFiles] = {}
    for name in sorted(filter(is_stack_name, names)):
        from vosmeter_common.datasets.stacks import stacks_in

        for sequence, files in stacks_in(tree, f"{folder}/{name}").items():
            if found.setdefault(sequence, files) is not files:
                cause = f"{found[sequence].path} is the sequence {sequence!r} too; keep one"
                raise refusal(Reason.BAD_LAYOUT, cause, path=files.path)
    return found


def stack_folders(tree: Tree, folders: Iterable[str]) -> list[Dataset]:
    """Those of `folders` whose files are whole sequences."""
    found = {folder: stacks_among(tree, folder, tree.listing(folder).files) for folder in folders}
    return [Dataset(folder, stacks.copy, tree) for folder, stacks in found.items() if stacks]


def are_stacks(tree: Tree, folder: str, files: list[str]) -> bool:
    """Whether files that are named as frames are, such as `video1.npy`, hold a sequence each."""
    names = sorted(filter(is_mask_name, files))
    first = names[0]
    stems = [name.rpartition(".")[0] for name in names]
    if all(map(is_number, stems)) and min(map(int, stems)) == 0 and is_array_name(first):
        return False  # frames, perhaps with a mask for each object, which is then refused
    with contextlib.suppress(VosmeterError):
        return bool(stacks_among(tree, folder, [first]))
    return False


def refuse_folder_for_each_frame(tree: Tree, folder: str, names: Collection[str]) -> None:
    """Refuse `frame/object.png`, whose frames would be taken for short sequences or for objects.

    It shows in the masks: a file is like the one of its name in the next folder, and unlike its neighbour.
    """
    if len(names) < _FEWEST_FRAME_FOLDERS or not all(map(is_number, names)):
        return
    first, second = (FrameFolder(tree, f"{folder}/{name}") for name in sorted(names, key=int)[:2])
    if not 1 < len(tree.listing(first.path).files) < len(names):
        return
    from vosmeter_common.masks.decoding import decode

    try:
        shared = [number for number in first.frames if number in second.names][:2]
        if len(shared) < 2:
            return
        one, other, one_later, other_later = (
            decode(files.read(number)).shapes.merged() for files in (first, second) for number in shared
        )
    except VosmeterError:
        return
    pairs = (one, other), (one, one_later), (other, other_later)
    within, *across = (1 - a.without(b.runs).area_of(1) / a.area_of(1) if a.ids else 0 for a, b in pairs)
    if one.ids and within < 0.1 and min(across) > 0.5:
        cause = "it has a folder for each frame, with a file for each object"
        advice = "Save the masks as video/object/frame.png, or as one label map for each frame."
        raise refusal(Reason.BAD_LAYOUT, cause, path=folder, advice=advice)
