"""Chooses the masks and the video frames that a page has room for."""

import base64
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from vosmeter.files.scoring import Evaluation
from vosmeter.reports.html.packing import CHUNK_FRAMES, PackedObject, packed_objects
from vosmeter.reports.pictures.prefetching import prefetched
from vosmeter.reports.pictures.series import ObjectSeries, usual_area
from vosmeter.reports.pictures.video import Videos

_VIDEO_QUALITY = 50
_VIDEO_SIDE, _MOST_LARGE_PICTURES = 960, 700  # more pictures get half that side
_VIDEO_SHARE = 0.3  # of the room, which masks leave free where there is a video
_SMALL = 0.004  # of the frame's area
_ENTRY_BYTES = 128  # the markup around a chunk or a picture, at most
THUMBNAILS = 12


@dataclass
class Carried:
    """The pictures of a page. An object that is in none of these has only its scores."""

    chunks: dict[ObjectSeries, list[str | None]] = field(default_factory=dict)
    """None stands for a chunk that had no room."""
    openings: dict[ObjectSeries, int] = field(default_factory=dict)
    small: set[ObjectSeries] = field(default_factory=set)
    """The objects that open zoomed in."""
    jpegs: dict[str, dict[int, str]] = field(default_factory=dict)
    """By video and frame number, in base64."""
    lacks_video: bool = False
    """Some video frames had no room."""

    def opening(self, series: ObjectSeries) -> int:
        """The index of the frame at which an object opens."""
        return self.openings[series] if series in self.openings else series.opening()

    def thumbnails(self) -> list[ObjectSeries]:
        """The first objects that are worth a picture. Every video gets a place before any gets two."""
        of_video: dict[str, list[ObjectSeries]] = {}
        turns = {}
        for each in (each for each in self.chunks if not each.is_unchanged):
            turns[each] = len(of_video.setdefault(each.sequence.video, []))
            of_video[each.sequence.video].append(each)
        chosen = set(sorted(turns, key=turns.__getitem__)[:THUMBNAILS])
        return [each for each in self.chunks if each in chosen]

    def texts(self, objects: Sequence[ObjectSeries]) -> dict[str, str]:
        """The JSON of each data block that masks.js looks for, by its id."""
        masks = {f"masks-{at}": self.chunks[each] for at, each in enumerate(objects) if each in self.chunks}
        videos = {f"video-{at}": each for at, each in enumerate(self.jpegs.values())}
        return {name: json.dumps(each) for name, each in {**masks, **videos}.items()}


def carry(
    objects: Sequence[ObjectSeries], methods: Sequence[Evaluation], videos: Videos, room: float
) -> Carried:
    """As many of the objects' pictures as fit into `room` bytes, taken in the objects' order."""
    carried = Carried()
    for_video = _VIDEO_SHARE * room if videos.folders else 0
    left = _add_masks(carried, objects, methods, room - for_video)
    if videos.folders:
        _add_video(carried, videos, left + for_video)
    return carried


def _add_masks(
    carried: Carried, objects: Sequence[ObjectSeries], methods: Sequence[Evaluation], room: float
) -> float:
    """Add masks, and return the room that is left. The last object keeps the chunks around its opening."""
    for each, packed in _packed_in_turn(objects, methods):
        opening = carried.openings[each] = each.opening(packed.areas)
        if 0 < usual_area(packed.areas) < _SMALL * each.sequence.height * each.sequence.width:
            carried.small.add(each)
        for index in _outwards(opening // CHUNK_FRAMES, len(packed.chunks)):
            text = packed.chunks[index].text
            if (size := len(text) + _ENTRY_BYTES) > room:
                return room
            room -= size
            carried.chunks.setdefault(each, [None] * len(packed.chunks))[index] = text
    return room


def _packed_in_turn(
    objects: Sequence[ObjectSeries], methods: Sequence[Evaluation]
) -> Iterator[tuple[ObjectSeries, PackedObject]]:
    """Each object with its masks. A sequence is read once, shortly before its first object comes up."""
    results = [{each.name: each for each in method.result.sequences} for method in methods]
    pairs = [{each.config.name: each for each in method.pairing.pairs} for method in methods]
    in_sequence: dict[str, list[ObjectSeries]] = {}
    for each in objects:
        in_sequence.setdefault(each.sequence.name, []).append(each)

    def pack(name: str) -> dict[ObjectSeries, PackedObject]:
        files = [(result[name], pair[name]) for result, pair in zip(results, pairs, strict=True)]
        return packed_objects(in_sequence[name], files)

    sequences = prefetched(pack, in_sequence)
    packed: dict[ObjectSeries, PackedObject] = {}
    for each in objects:
        if each not in packed:
            packed |= next(sequences)
        yield each, packed.pop(each)


def _add_video(carried: Carried, videos: Videos, room: float) -> None:
    """Add the thumbnails' video frames, and then each object's, outwards from its opening."""
    places = [(each, carried.openings[each]) for each in carried.thumbnails()]
    for each, chunks in carried.chunks.items():
        indices = _outwards(carried.openings[each], len(each.frames))
        places += ((each, index) for index in indices if chunks[index // CHUNK_FRAMES])
    sizes = {
        (each.sequence.video, each.frames[index]): (each.sequence.width, each.sequence.height)
        for each, index in places
    }
    side = _VIDEO_SIDE // (1 if len(sizes) <= _MOST_LARGE_PICTURES else 2)
    jpegs = prefetched(
        lambda frame: _jpeg(videos, *frame, _halved(sizes[frame], side)), sizes, threads=4, ahead=64
    )
    for (video, number), jpeg in zip(sizes, jpegs, strict=True):
        if jpeg is None:
            continue
        if (room := room - len(jpeg) - _ENTRY_BYTES) < 0:
            carried.lacks_video = True
            return
        carried.jpegs.setdefault(video, {})[number] = jpeg


def _jpeg(videos: Videos, video: str, number: int, size: tuple[int, int]) -> str | None:
    picture = videos.picture(video, number, size)
    if picture is None:
        return None
    file = io.BytesIO()
    picture.resize(size).save(file, "JPEG", quality=_VIDEO_QUALITY, optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def _halved(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    """A size halved until it fits. A JPEG decoder halves for free, where other scaling is slow."""
    while max(size) > longest_side:
        size = (size[0] + 1) // 2, (size[1] + 1) // 2
    return size


def _outwards(start: int, count: int) -> list[int]:
    return sorted(range(count), key=lambda index: abs(index - start))
