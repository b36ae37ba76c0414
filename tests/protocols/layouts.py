"""Small data sets in the layouts of YouTube-VOS, LVOS and the referring benchmarks."""

import json

import numpy as np
from pycocotools import mask as coco

from tests.files.writing import encoded, save, write

FRAMES = 5


def labels(shift=0):
    """Two boxes that move. The second enters at the second frame."""
    masks = np.zeros((FRAMES, 24, 32), np.uint8)
    for number, frame in enumerate(masks):
        frame[2:10, 2 + number + shift : 12 + number + shift] = 1
        frame[14 : 14 + 6 * bool(number), 5 + 2 * shift : 25 - number] = 2
    return masks


TRUTH, PREDICTION = labels(), labels(shift=2)
TARGETS = {"0": [1], "1": [2], "2": [1, 2], "3": []}


def j_values(ids):
    pairs = zip(np.isin(TRUTH, ids), np.isin(PREDICTION, ids), strict=True)
    return tuple((a & b).sum() / (a | b).sum() if (a | b).any() else 1.0 for a, b in pairs)


def rle(mask):
    found = coco.encode(np.asfortranarray(mask, np.uint8))
    return {"size": found["size"], "counts": found["counts"].decode()}


def write_json(path, document):
    return write(path, json.dumps(document))


def edit_json(path, edit):
    document = json.loads(path.read_text())
    edit(document)
    write_json(path, document)


def save_binary(folder, masks, stems):
    for stem, mask in zip(stems, masks, strict=True):
        write(folder / f"{stem}.png", encoded(mask * np.uint8(255)))


def youtube_vos(root):
    numbers = range(10, 10 + 5 * FRAMES, 5)
    stems = [f"{each:05d}" for each in numbers]
    objects = {"1": {"category": "dog", "frames": stems}, "2": {"category": "kite", "frames": stems[1:]}}
    write_json(root / "truth/meta.json", {"videos": {name: {"objects": objects} for name in ("a", "b")}})
    save(root / "truth/Annotations", {"a": TRUTH, "b": TRUTH}, numbers=numbers)
    save(root / "prediction", {"a": PREDICTION, "b": TRUTH}, numbers=numbers)
    return root / "truth", root / "prediction"


def lvos(root):
    ranges = {
        "1": {"start": 1, "end": 21, "frame_nums": 5},
        "2": {"start": "6", "end": "21", "frame_nums": "4"},
    }
    objects = {each: {"frame_range": own} for each, own in ranges.items()}
    write_json(
        root / "truth/valid_meta.json", {"videos": {name: {"objects": objects} for name in ("a", "b")}}
    )
    write(root / "truth/unseen_videos.txt", "b\n")
    naming = {"name": "{:08d}.png", "numbers": range(1, 22, 5)}
    save(root / "truth/Annotations", {"a": TRUTH, "b": TRUTH}, **naming)
    save(root / "prediction", {"a": PREDICTION, "b": TRUTH}, **naming)
    return root / "truth", root / "prediction"


def mevis(root, name="meta_expressions.json", videos=("a", "b"), stems=None, typed=False):
    """Also writes the prediction as `root / "results.json"`."""
    stems = stems or [f"{number:05d}" for number in range(FRAMES)]
    expressions = {
        key: {"exp": f"=the boxes <b>{ids}", "anno_id": ids} | ({"type_id": int(key) % 3} if typed else {})
        for key, ids in TARGETS.items()
    }
    entry = {"frames": stems, "expressions": expressions}
    write_json(root / "truth" / name, {"videos": dict.fromkeys(videos, entry)})
    masks = {str(each): [rle(mask) if mask.any() else None for mask in each == TRUTH] for each in (1, 2)}
    write_json(root / "truth/mask_dict.json", masks)
    predicted = {key: np.isin(PREDICTION, ids) for key, ids in TARGETS.items()}
    for video in videos:
        for key, own in predicted.items():
            save_binary(root / "prediction" / video / key, own, stems)
    lists = {
        key: {"prediction_masks": list(map(rle, own)), "frames": stems} for key, own in predicted.items()
    }
    write_json(root / "results.json", dict.fromkeys(videos, lists))
    return root / "truth", root / "prediction"


def mevis_v2(root):
    return mevis(root, "meta_expressions_v2.json")


def revos(root):
    return mevis(root, "meta_expressions_valid_.json", typed=True)


def ref_davis(root):
    save(root / "truth/Annotations_unsupervised/480p", {"a": TRUTH, "b": TRUTH})
    for annotator in range(4):
        save(root / f"prediction/anno_{annotator}", {"a": labels(annotator), "b": PREDICTION})
    return root / "truth", root / "prediction"


LAYOUTS = {
    "youtube-vos": youtube_vos,
    "lvos": lvos,
    "referring": mevis,
    "mevis-v2": mevis_v2,
    "revos": revos,
    "ref-davis": ref_davis,
}
