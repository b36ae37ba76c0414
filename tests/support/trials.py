"""Runs the flicker detector on a clip of label maps, as it is or with a fault planted."""

import io
import zipfile

import numpy as np
from PIL import Image

from tests.support.data import DATA
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.masks.decoding import decode
from vosmeter_server.flicker import FlickerWatcher
from vosmeter_server.measures.temporal import Contour, describe, instability

_TRUTH = "DAVIS/Annotations/480p/"


class Trial:
    """Keeps the untouched clip's runs and T, so that each fault costs only its own frames."""

    def __init__(self, clip):
        self.clip = clip
        self.shapes = [decode(label_map(labels)).shapes for labels in clip]
        self.object_frames = sum(len(each.ids) for each in self.shapes)
        self._t = _t_of(self.shapes, range(1, len(clip)))

    def watched(self, changed=None, cuts=()):
        """A watcher that has seen the clip with the `changed` frames in place, and that clip's T."""
        changed = {at: decode(label_map(labels)).shapes for at, labels in (changed or {}).items()}
        shapes = [changed.get(at, each) for at, each in enumerate(self.shapes)]
        ends = {end for at in changed for end in (at, at + 1) if 0 < end < len(shapes)}
        t = {}
        for end, values in (self._t | _t_of(shapes, ends)).items():
            for object_id, value in values.items():
                t.setdefault(object_id, {})[end] = value
        watcher = FlickerWatcher(cuts)
        for position, each in enumerate(shapes):
            watcher.see(position, each)
        return watcher, t

    def events(self, changed=None, cuts=()):
        watcher, t = self.watched(changed, cuts)
        return watcher.events({position: position for position in range(len(self.clip))}, t)


def _t_of(shapes, ends):
    values, described = {}, {}
    for end in sorted(ends):
        described = {at: described.get(at) or _contours(shapes[at]) for at in (end - 1, end)}
        earlier, later = described.values()
        values[end] = {each: instability(earlier[each], later[each]) for each in earlier.keys() & later}
    return values


def _contours(shapes):
    described = {each: describe(shapes.runs_of(each)) for each in shapes.ids}
    return {each: contour for each, contour in described.items() if isinstance(contour, Contour)}


def davis_trials(held_out):
    """(name, Trial) for half of DAVIS 2017 val: in order of name, every second sequence is held out."""
    with zipfile.ZipFile(DATA / "davis2017-val.zip") as archive:
        paths = sorted(
            path for path in archive.namelist() if path.startswith(_TRUTH) and path.endswith(".png")
        )
        for name in sorted({path.split("/")[-2] for path in paths})[held_out::2]:
            own = (path for path in paths if path.startswith(f"{_TRUTH}{name}/"))
            yield name, Trial([np.asarray(Image.open(io.BytesIO(archive.read(path)))) for path in own])
