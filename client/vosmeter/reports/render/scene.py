"""One sequence under several methods, as the panels of a figure or a clip."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from vosmeter.files.scoring import Evaluation
from vosmeter.reports.pictures import colours
from vosmeter.reports.pictures.masks import FrameMasks, read_masks
from vosmeter.reports.pictures.series import ObjectSeries
from vosmeter.reports.pictures.video import Videos
from vosmeter.reports.render import painting
from vosmeter.reports.render.painting import Pixels, Size
from vosmeter_common.scores import mean_of
from vosmeter_common.text import score_text

TRUTH = "Ground truth"


@dataclass(frozen=True)
class Scene:
    """One sequence under each method, and how its panels are drawn."""

    methods: Sequence[Evaluation]
    names: Sequence[str]
    objects: Sequence[ObjectSeries]
    videos: Videos
    size: Size
    """Of a panel."""
    by_object: bool
    """Each object has a colour of its own, in place of the colours of errors."""
    zoom: bool
    scale: Callable[[Image.Image, Size], Pixels]
    """What brings a frame of the video to a panel's size."""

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

    def panels(self, number: int, masks: Sequence[FrameMasks]) -> list[tuple[Pixels, str]]:
        """The truth's panel of a frame and each method's, each with its scores as text.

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
        frame_size = sequence.width, sequence.height
        painter = painting.Painter(frame_size, view, self.size, self._backdrop(number, frame_size, view))
        pictures = (
            painter.objects(each) if self.by_object else painter.errors(truth, each)
            for each in (truth, *predictions)
        )
        scores = ["", *(_scores(scored, method, number) for method in range(len(masks)))]
        return list(zip(pictures, scores, strict=True))

    def _backdrop(self, number: int, frame_size: Size, view: painting.Box) -> Pixels | None:
        video = self.objects[0].sequence.video
        picture = self.videos.picture(video, number, frame_size if self.zoom else self.size)
        if picture is None:
            return None
        if self.zoom:
            picture = picture.resize(frame_size).resize(self.size, box=view)
        pixels = self.scale(picture, self.size)
        return pixels if self.by_object else painting.muted(pixels)


def _scores(objects: Sequence[ObjectSeries], method: int, number: int) -> str:
    """The means over the objects."""
    texts = []
    for name in objects[0].values if objects else ():
        values = (each.values[name][method, each.index_of(number)].item() for each in objects)
        texts.append(f"{name} {score_text(mean_of(each for each in values if not np.isnan(each)))}")
    return "   ".join(texts) or "not scored"
