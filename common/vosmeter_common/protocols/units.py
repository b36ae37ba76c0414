"""What a protocol is shown of a ground truth, and how it says what is to be scored."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from vosmeter_common.errors import Reason, VosmeterError, refusal

Entry = TypeVar("Entry")
_NUMBER = re.compile(r"[0-9]{1,15}")


class Metadata(NamedTuple):
    """A benchmark's JSON file with a `videos` map."""

    path: str
    videos: Mapping[str, Any]

    @property
    def name(self) -> str:
        """The file's own name."""
        return self.path.rpartition("/")[2]

    def samples(self, key: str) -> list[Any]:
        """What each video's entry holds under `key`, unchecked."""
        return [each[key] for each in self.videos.values() if isinstance(each, dict) and key in each]

    def has_entries_with(self, key: str, field_name: str) -> bool:
        """Whether a video has a map under `key`, in which an entry has this field."""
        maps = (each for each in self.samples(key) if isinstance(each, dict))
        return any(
            isinstance(entry, dict) and field_name in entry for each in maps for entry in each.values()
        )

    def number(self, value: str | int) -> int:
        """A frame's number or an id, which the file may give as digits, as in "00005"."""
        if not _NUMBER.fullmatch(str(value)):
            raise self.fault(f"{value!r:.40} stands where a number belongs")
        return int(value)

    def entry(self, video: str, schema: type[Entry]) -> Entry:
        """A video's entry, checked against a `TypedDict`. Numbers may be written as strings."""
        import msgspec

        if video not in self.videos:
            raise self.fault("this video is not listed")
        try:
            return msgspec.convert(self.videos[video], schema, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise self.fault(f"its entry is not as the benchmark writes it ({error})") from None

    def fault(self, cause: str) -> VosmeterError:
        """The error to raise for something wrong in this file."""
        return refusal(Reason.BAD_METADATA, cause, path=self.path)


class ImageSet(NamedTuple):
    """A list of sequences under a data set's ImageSets."""

    name: str
    """Its path below ImageSets, as in "2017/val"."""
    sequences: frozenset[str]
    lists_frames: bool
    """It has a line for each frame, with the paths of the picture and the mask."""


class TruthListing:
    """What can be seen of a ground truth without scoring it. This one is empty; `datasets` fills it in."""

    metadata: Sequence[Metadata] = ()
    predicted_folders: Collection[str] = ()
    """The names of the prediction's own folder and of a sample of those in it, also as `parent/name`."""
    videos: Collection[str] = ()
    """The sequences that have a folder of masks."""
    image_set: ImageSet | None = None

    @property
    def is_in_memory(self) -> bool:
        """Whether it is arrays, which come without metadata."""
        return False

    def is_named(self, video_pattern: str, file_pattern: str) -> bool:
        """Whether the names of most videos, and of their first files, match these regular expressions."""
        fitting = [each for each in self.videos if re.fullmatch(video_pattern, each)]
        count = sum(bool(re.fullmatch(file_pattern, self.first_file(each))) for each in fitting)
        return 2 * count > len(self.videos)

    def is_below(self, folder_name: str | None) -> bool:
        """Whether the videos are in a folder of this name, or just below one."""
        return False

    def first_file(self, video: str) -> str:
        """The name of a video's first mask file."""
        return ""

    def has_object_masks(self, video: str) -> bool:
        """Whether each of a video's objects has masks of its own."""
        return False

    def folders_of(self, video: str) -> Mapping[str, str]:
        """The paths of the folders in a video's folder, by their names."""
        return {}

    def predicted_in_videos(self) -> set[str]:
        """The names of those `predicted_folders` that are inside a video's folder."""
        return set()

    def looks_binary(self) -> bool:
        """Whether the masks hold no value but 0 and 255."""
        return False

    def inside(self, name: str) -> str | None:
        """The path of the file or folder with this relative name in the truth's own folder."""
        return None

    def find(self, *names: str) -> str | None:
        """The path of the nearest file or folder beside the truth that has one of these relative names."""
        return None

    def metadata_beside(self, name: str) -> Metadata | None:
        """The metadata of this relative name beside the truth, such as another split's."""
        return None

    def lines(self, name: str) -> list[str] | None:
        """The lines of a text file beside the truth or its metadata, or None if there is no such file."""
        return None


class Folder(NamedTuple):
    """Ground truth in a folder of frames."""

    path: str
    only_id: int | None = None
    """If set, the target is the pixels of this id."""


class RunLengths(NamedTuple):
    """Ground truth in a JSON file that maps keys to lists of COCO masks: the union of those of `keys`."""

    path: str
    keys: tuple[str, ...]
    keys_of_video: tuple[str, ...] = ()
    """All objects of the video, whose masks give the size of an empty one."""
    size: tuple[int, int] | None = None
    """The height and width, if the metadata states them."""


class Description(NamedTuple):
    """What a benchmark says of an object. `ObjectResult` explains the fields, and repeats them."""

    groups: tuple[str, ...] = ()
    text: str | None = None
    row_name: str | None = None


@dataclass(frozen=True)
class Unit:
    """One sequence to score: a video, or one expression on it."""

    name: str
    """Also the path of its masks within a prediction."""
    video: str
    masks: Folder | RunLengths | None = None
    """None is the video's own masks."""
    frame_names: tuple[str, ...] | None = None
    """Its frames' file names without their ending, in order. None is all that have truth."""
    objects: tuple[int, ...] | None = None
    """The ids that the benchmark lists."""
    object_frames: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """By id, each object's own frame numbers. Then only these frames count."""
    descriptions: Mapping[int, Description] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    """For the result. One that several units give is shown once."""
