"""SA-V's masklet JSON: for each annotated frame of one video, a COCO run-length mask for each object."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from vosmeter_common import limits
from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.sequences import SequenceFiles
from vosmeter_common.datasets.tree import Tree, name_of
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.encodings import CocoRle, Masks, ObjectMasks
from vosmeter_common.text import json_fault

ANNOTATED_EVERY = 4


class Masklets(SequenceFiles):
    """One video's masks in such a file."""

    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path)
        try:
            document = json.loads(text)
            rows = document["masklet"]
            self.name = str(document.get("video_id") or name_of(path).rpartition(".")[0])
            self._ids = [int(each) for each in document.get("masklet_id") or range(len(rows[0]))]
            if len(set(self._ids)) < len(self._ids) or not all(
                0 <= each <= limits.MAX_ID for each in self._ids
            ):
                raise ValueError("the masklet ids repeat or are out of range")
            # SA-V's own PNG files are numbered by the video's frames, of which it annotates every fourth.
            sparse = (document.get("video_frame_count") or 0) > ANNOTATED_EVERY * (len(rows) - 1)
            self._masks = {
                index * (ANNOTATED_EVERY if sparse else 1): dict(zip(self._ids, map(_mask, row), strict=True))
                for index, row in enumerate(rows)
            }
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            cause = (
                f"this is not masklet JSON, with a COCO mask for each frame and object: {json_fault(error)}"
            )
            raise refusal(Reason.BAD_LAYOUT, cause, path=path) from None
        self._frames = tuple(self._masks)

    @property
    def frames(self) -> tuple[int, ...]:
        return self._frames

    @property
    def object_frames(self) -> Mapping[int, tuple[int, ...]]:
        return dict.fromkeys(self._ids, self._frames)

    def read(self, number: int) -> Masks:
        return ObjectMasks(self._masks[number])

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return self.path


def masklet_folders(tree: Tree, folders: Iterable[str]) -> list[Dataset]:
    """Those of `folders` that hold such files."""
    found = []
    for folder in folders:
        names = sorted(name for name in tree.listing(folder).files if name.lower().endswith(".json"))
        videos: dict[str, Masklets] = {}
        # Beside each video's manual masklets, SA-V keeps automatic ones.
        for name in [name for name in names if name.endswith("_manual.json")] or names:
            text = tree.read(f"{folder}/{name}")
            if b'"masklet"' in text or name.endswith("_manual.json"):
                video = Masklets(f"{folder}/{name}", text)
                if videos.setdefault(video.name, video) is not video:
                    cause = f"{videos[video.name].path} is the video {video.name!r} too; keep one"
                    raise refusal(Reason.BAD_LAYOUT, cause, path=video.path)
        if videos:
            found.append(Dataset(folder, videos.copy, tree))
    return found


def _mask(entry: Mapping[str, Any]) -> CocoRle:
    from vosmeter_common.masks.coco import coco_mask

    height, width = map(int, entry["size"])
    return coco_mask(height, width, entry["counts"])
