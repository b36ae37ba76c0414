"""MOSEv2's meta.json, which lists each video's objects."""

import json
from collections.abc import Collection

from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.errors import Problem, Reason, error_of, refusal


def listed_objects(dataset: Dataset, needed: Collection[str]) -> dict[str, tuple[int, ...]]:
    """By sequence. Empty without such a file. YouTube-VOS's meta.json maps its objects, and is none."""
    path, tree = dataset.beside("meta.json"), dataset.tree
    if path is None or tree is None or not tree.is_file(path):
        return {}
    text = tree.read(path)
    try:
        document = json.loads(text)
        videos = document.get("videos") if isinstance(document, dict) else None
        objects = {
            name: tuple(sorted({int(str(each).removesuffix(".0")) for each in video["objects"]}))
            for name, video in (videos.items() if isinstance(videos, dict) else ())
            if name in dataset.sequences
            and isinstance(video, dict)
            and isinstance(video.get("objects"), list)
        }
    except (ValueError, RecursionError) as error:
        cause = f"this cannot be read as MOSEv2's list of objects ({error}); mend it or remove it"
        raise refusal(Reason.BAD_LAYOUT, cause, path=path) from None
    if objects and (unlisted := [name for name in needed if not objects.get(name)]):
        cause = "no objects are listed for it; add them, or leave it out with --sequences"
        raise error_of([Problem(Reason.BAD_LAYOUT, cause, name, path=path) for name in unlisted])
    return objects
