"""Frame numbers, from the names of files."""

import functools
import re
from collections.abc import Iterable, Sequence

from vosmeter_common import limits
from vosmeter_common.errors import Reason, VosmeterError, refusal

_DIGITS = re.compile(r"[0-9]+")
# Numbered files with these endings are frames, whether or not they can be read. So is `00017.anything`.
_PICTURES = "png|jpe?g|bmp|tiff?|webp|gif|p[bgpn]m|tga|np[yz]|exr|dpx|jp2|jxl|avif|heic|psd"
_VIDEOS = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mxf", ".webm")
_NOTES = "json|txt|xml|csv|ya?ml|md|log|html|zip|tar|gz|bak|tmp"
_MASK_NAME = re.compile(
    rf"[^0-9]*[0-9].*\.({_PICTURES})|[0-9]+\.(?!({_NOTES})$)[a-z][a-z0-9]*", re.IGNORECASE | re.DOTALL
)


def is_mask_name(name: str) -> bool:
    """Whether a file is named as a frame is."""
    return _MASK_NAME.fullmatch(name) is not None and not is_video_name(name)


def is_jpeg_name(name: str) -> bool:
    """Whether a file is a JPEG."""
    return name[-4:].lower() in (".jpg", "jpeg")


def is_array_name(name: str) -> bool:
    """Whether a file is one of NumPy's."""
    return name[-4:].lower() in (".npy", ".npz")


def is_video_name(name: str) -> bool:
    """Whether a file is a video."""
    return name.lower().endswith(_VIDEOS)


def is_stack_name(name: str) -> bool:
    """Whether a file may hold a whole sequence."""
    return is_array_name(name) or is_video_name(name) or name.lower().endswith((".tif", ".tiff"))


def is_number(name: str) -> bool:
    """Whether a name is digits alone, as an object's folder is."""
    return name.isdigit() and name.isascii() and len(name) < 20


def numbered(names: list[str], folder: str) -> dict[int, str]:
    """The mask files among `names`, by frame number."""
    usual = {int(name[:-4]): name for name in names if name[-4:] == ".png" and is_number(name[:-4])}
    files = usual if len(usual) == len(names) else _numbered_masks(list(filter(is_mask_name, names)), folder)
    if files and max(files) > limits.MAX_FRAME_NUMBER:
        cause = f"frame numbers go up to {limits.MAX_FRAME_NUMBER}"
        raise refusal(Reason.BAD_LAYOUT, cause, path=f"{folder}/{files[max(files)]}")
    return files


def frame_numbers(stems: Sequence[str]) -> tuple[int, ...]:
    """The numbers of frames that are listed by name: those in the names if they rise, or else 0, 1, ..."""
    return _rising_numbers(tuple(stems)) or tuple(range(len(stems)))


def unnumbered(stems: Sequence[str]) -> tuple[str, ...]:
    """The same names, if their files cannot be found by `frame_numbers`. Otherwise none."""
    return () if _rising_numbers(tuple(stems)) else tuple(stems)


@functools.lru_cache(4)  # a video's expressions all ask
def _rising_numbers(stems: tuple[str, ...]) -> tuple[int, ...]:
    names = [f"{each}.png" for each in stems]
    try:
        files = sorted(numbered(names, "").items())
    except VosmeterError:
        return ()
    return tuple(number for number, _ in files) if [name for _, name in files] == names else ()


def name_like(example: str, example_number: int, number: int) -> str:
    """What the file of frame `number` would be called beside `example`."""
    run = [each for each in _DIGITS.finditer(example) if _value(each[0]) == example_number][-1]
    width = len(run[0]) if run[0][0] == "0" else 1
    return f"{example[: run.start()]}{number:0{width}d}{example[run.end() :]}"


def _numbered_masks(names: list[str], folder: str) -> dict[int, str]:
    is_png = {name: name[-4:].lower() == ".png" for name in names if not is_jpeg_name(name)}
    pngs = _by_number((name for name in is_png if is_png[name]), folder)
    others = [name for name in is_png if not is_png[name]]
    if pngs:  # beside these, a file that is named otherwise is a plot or a clip
        like = _DIGITS.sub("", min(pngs.values())[:-4])
        others = [name for name in others if _DIGITS.sub("", name.rpartition(".")[0]) == like]
    masks = _by_number(others, folder)
    # Other pictures that share their numbers with the masks are the video.
    masks = pngs if pngs and pngs.keys() <= masks.keys() else masks | pngs
    jpegs = _by_number(filter(is_jpeg_name, names), folder)
    return masks | jpegs if masks.keys().isdisjoint(jpegs) else masks


def _by_number(names: Iterable[str], folder: str) -> dict[int, str]:
    runs = [
        (name, [_value(run) for run in _DIGITS.findall(name.rpartition(".")[0])]) for name in sorted(names)
    ]
    place = _place_of_number(runs, folder) if runs else 0
    files: dict[int, str] = {}
    repeats = []
    for name, values in runs:
        if values[place] in files:
            repeats.append(f"{files[values[place]]} and {name} are both frame {values[place]}")
        files[values[place]] = name
    if repeats:
        more = f", and {len(repeats) - 3} more repeat" if len(repeats) > 3 else ""
        raise refusal(
            Reason.BAD_LAYOUT, f"{'; '.join(repeats[:3])}{more}; keep one file a frame", path=folder
        )
    return files


def _place_of_number(runs: list[tuple[str, list[int]]], folder: str) -> int:
    """Of several numbers in a name, as in `cam2_0017_480p.png`, the frame's is the one that changes."""
    first_name, first = runs[0]
    changing: set[int] = set()
    for name, values in runs:
        changing.update(
            place for place, pair in enumerate(zip(first, values, strict=False)) if pair[0] != pair[1]
        )
        if len(values) != len(first) or len(changing) > 1:
            cause = (
                f"names such as {first_name} and {name} do not show which number is the frame's; "
                "keep one file a frame, named as 00017.png is"
            )
            raise refusal(Reason.BAD_LAYOUT, cause, path=folder)
    return changing.pop() if changing else -1


def _value(digits: str) -> int:
    # int() refuses thousands of digits, and 30 are already past every limit.
    return int(digits.lstrip("0")[:30] or 0)
