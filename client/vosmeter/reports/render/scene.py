"""One sequence under several methods, as the panels of a figure or a clip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from vosmeter.files.scoring import Evaluation
from vosmeter.reports.pictures import colours
from vosmeter.reports.pictures.masks import FrameMasks, read_masks
from vosmeter.reports.pictures.series import ObjectSeries
from vosmeter.reports.pictures.video import Resize, Videos
from vosmeter.reports.render import painting
from vosmeter_common.scores import mean_of
from vosmeter_common.text import score_text

TRUTH = "Ground truth"


@dataclass(frozen=True)
class Scene:
    """What is drawn. Each evaluation has the one sequence."""

    methods: Sequence[Evaluation]
    names: Sequence[str]
    objects: Sequence[ObjectSeries]
    videos: Videos
    size: tuple[int, int]
    """A panel's width and height."""
    by_object: bool
    """Each object has a colour of its own, in place of the colours of errors."""
    zoom: bool
    resize: Resize | None
    """What scales the video, in place of Pillow."""

    @property
    def title(self) -> str:
        """The sequence's name, and its expression if it has one."""
        texts = [f"“{text}”" for each in self.objects if (text := each.results[0].text)]
        return "  ".join([self.objects[0].sequence.name, *texts])

    @property
    def legend(self) -> list[tuple[str, colours.Rgb]]:
        """Each colour's label."""
        if self.by_object:
            return [(f"object {each.id}", painting.object_colour(each.id)) for each in self.objects]
        return [(each.label, each.rgb) for each in colours.COLOURS.values()]

    def masks(self, numbers: Sequence[int]) -> Iterator[tuple[FrameMasks, ...]]:
        """For each of these frames, every method's masks."""
        readers = (
            read_masks(each.result.sequences[0], each.pairing.pairs[0], numbers) for each in self.methods
        )
        return zip(*readers, strict=True)

    def paint(
        self, canvas: Image.Image, places: Sequence[painting.Point], number: int, masks: Sequence[FrameMasks]
    ) -> list[str]:
        """Paint the truth's panel and each method's, and return each panel's scores as text.

        A method's panel shows the objects that are scored on the frame.
        """
        sequence = self.objects[0].sequence
        truth = {each.id: masks[0].truth.runs_of(each.id) for each in self.objects}
        scored = [each for each in self.objects if each.index_of(number) is not None]
        predictions = [
            {each.id: frame.predicted(each.results[method]) for each in scored}
            for method, frame in enumerate(masks)
        ]
        view = (0, 0, sequence.width, sequence.height)
        if self.zoom:
            view = painting.view_of(
                [runs for each in (truth, *predictions) for runs in each.values()], *view[2:]
            )
        backdrop = self._backdrop(number, view)
        painter = painting.Painter(canvas, (sequence.width, sequence.height), view, self.size, backdrop)
        for place, objects in zip(places, (truth, *predictions), strict=True):
            if self.by_object:
                painter.objects(place, objects)
            else:
                painter.errors(place, truth, objects)
        return ["", *(_scores(scored, method, number) for method in range(len(masks)))]

    def _backdrop(self, number: int, view: painting.Box) -> Image.Image | None:
        sequence = self.objects[0].sequence
        size = (sequence.width, sequence.height) if self.zoom else self.size
        picture = self.videos.picture(sequence.video, number, size, self.resize)
        if picture is not None and self.zoom:
            picture = picture.resize(self.size, Image.Resampling.BICUBIC, view)
        return picture if picture is None or self.by_object else painting.muted(picture)


def _scores(objects: Sequence[ObjectSeries], method: int, number: int) -> str:
    """The means over the objects."""
    texts = []
    for name in objects[0].values if objects else ():
        values = (each.values[name][method, each.index_of(number)].item() for each in objects)
        texts.append(f"{name} {score_text(mean_of(each for each in values if not np.isnan(each)))}")
    return "   ".join(texts) or "not scored"
