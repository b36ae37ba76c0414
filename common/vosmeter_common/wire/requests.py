"""What a client sends on a stream, to and from protobuf."""

from collections.abc import Iterable

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.encodings import CocoRle, LabelMap, Mask, Masks, ObjectMasks, Png, Raw, Runs
from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.protocols.units import Description
from vosmeter_common.stream import (
    MEASURES,
    FlickerOptions,
    Frame,
    RunBinding,
    SequenceConfig,
    checked_measures,
)
from vosmeter_common.wire.v1 import masks_pb2, results_pb2, scorer_pb2

_MEASURE_OF = {scorer_pb2.Measure.Value(f"MEASURE_{name}"): name for name in MEASURES}


def dump_measure_names(names: Iterable[str]) -> list[str]:
    """The names of the measures' enum values."""
    return [f"MEASURE_{name}" for name in names]


def load_measure_names(values: Iterable[int]) -> tuple[str, ...]:
    """The measures that these enum values stand for. Unknown ones are refused."""
    names = [_MEASURE_OF.get(each, str(each)) for each in values]
    return checked_measures(names) if names else ()


def dump_config(config: SequenceConfig) -> scorer_pb2.SequenceConfig:
    """A config as its message."""
    return scorer_pb2.SequenceConfig(
        name=sendable(config.name),
        protocol=config.protocol,
        measures=dump_measure_names(config.measures),
        frames=config.frames,
        tolerance=config.tolerance,
        objects=config.objects,
        object_frames={
            each: scorer_pb2.FrameNumbers(frames=own) for each, own in config.object_frames.items()
        },
        labelled=config.labelled,
        summary_only=not config.live_scores,
        list_problems=config.list_problems,
        flicker=None if config.flicker is None else scorer_pb2.FlickerConfig(cuts=config.flicker.cuts),
        dataset=config.dataset,
        run=None if config.run is None else scorer_pb2.RunBinding(**config.run._asdict()),
        video=config.video and sendable(config.video),
        descriptions={each: dump_description(own) for each, own in config.descriptions.items()},
        void_value=config.void,
        meaning=dump_meaning(config.meaning),
    )


def load_config(message: scorer_pb2.SequenceConfig) -> SequenceConfig:
    """The config in a message."""
    run = message.run
    return SequenceConfig(
        name=message.name,
        protocol=message.protocol if message.HasField("protocol") else None,
        measures=load_measure_names(message.measures) or MEASURES,
        frames=tuple(message.frames) or None,
        tolerance=message.tolerance if message.HasField("tolerance") else None,
        objects=tuple(message.objects) or None,
        object_frames={each: tuple(own.frames) for each, own in message.object_frames.items()},
        labelled=message.labelled,
        live_scores=not message.summary_only,
        list_problems=message.list_problems,
        flicker=FlickerOptions(tuple(message.flicker.cuts)) if message.HasField("flicker") else None,
        dataset=message.dataset if message.HasField("dataset") else None,
        run=RunBinding(run.run_id, run.store_id, run.keep_first) if message.HasField("run") else None,
        video=message.video or None,
        descriptions={each: load_description(own) for each, own in message.descriptions.items()},
        void=message.void_value if message.HasField("void_value") else None,
        meaning=load_meaning(message.meaning) if message.HasField("meaning") else None,
    )


def dump_meaning(meaning: PixelMeaning | None) -> results_pb2.PixelMeaning | None:
    """The message of a sequence's pixel meaning."""
    if meaning is None:
        return None
    return results_pb2.PixelMeaning(
        truth_kind=meaning.truth_kind.value,
        truth_ids=meaning.truth_ids.value,
        predicted_ids=meaning.predicted_ids.value,
        white_is_object=meaning.white_is_object,
        void_value=meaning.void,
    )


def load_meaning(message: results_pb2.PixelMeaning) -> PixelMeaning:
    """The pixel meaning in a message."""
    names = message.truth_kind, message.truth_ids, message.predicted_ids
    try:
        return PixelMeaning.of(*names, message.white_is_object, message.void_value or None)
    except ValueError:
        raise refusal(Reason.BAD_OPTION, "the meaning has a name that this version does not know") from None


def dump_description(described: Description) -> results_pb2.ObjectDescription:
    """An object's description as its message."""
    text = described.text and sendable(described.text)
    return results_pb2.ObjectDescription(groups=described.groups, text=text, row_name=described.row_name)


def load_description(message: results_pb2.ObjectDescription) -> Description:
    """The description in a message."""
    text = message.text if message.HasField("text") else None
    return Description(tuple(message.groups), text, message.row_name or None)


def sendable(text: str) -> str:
    """Text that protobuf takes. A folder's name, or a string in JSON, need not be valid Unicode."""
    return text.encode(errors="backslashreplace").decode()


def dump_frames(frames: Iterable[Frame]) -> scorer_pb2.ScoreSequenceRequest:
    """The request that carries these frames."""
    request = scorer_pb2.ScoreSequenceRequest()
    for frame in frames:
        message = request.batch.frames.add(number=frame.number)
        if frame.prediction is not None:
            fill_masks(message.prediction, frame.prediction)
        if frame.truth is not None:
            fill_masks(message.truth, frame.truth)
    return request


def load_frame(message: scorer_pb2.Frame, sequence: str) -> Frame:
    """The frame in a message. `sequence` is named in errors."""
    try:
        return Frame(message.number, load_masks(message.prediction), load_masks(message.truth))
    except KeyError:
        cause = "a mask has no encoding that this server knows"
        raise refusal(Reason.CORRUPT_MASK, cause, sequence=sequence, frame=message.number) from None


def fill_masks(message: masks_pb2.Masks, masks: Masks) -> None:
    """Write one side of a frame into a message."""
    if isinstance(masks, LabelMap):
        _fill_mask(message.label_map.mask, masks.mask)
        if masks.ids:
            message.label_map.ids.extend(masks.ids)
        return
    message.object_masks.SetInParent()
    for object_id, mask in masks.masks.items():
        _fill_mask(message.object_masks.masks[object_id], mask)


def load_masks(message: masks_pb2.Masks) -> Masks | None:
    """The masks in a message, or None if it has none."""
    form = message.WhichOneof("form")
    if form == "label_map":
        label_map = message.label_map
        return LabelMap(_load_mask(label_map.mask), tuple(ids) if (ids := label_map.ids) else ())
    if form == "object_masks":
        return ObjectMasks({each: _load_mask(mask) for each, mask in message.object_masks.masks.items()})
    return None


def _fill_mask(message: masks_pb2.Mask, mask: Mask) -> None:
    if isinstance(mask, Png):
        message.png = mask.data
        return
    grid: masks_pb2.RunLengths | masks_pb2.RawLabels | masks_pb2.CocoRunLengths
    if isinstance(mask, CocoRle):
        grid = message.coco
        grid.counts = mask.counts
    else:
        grid = message.raw if isinstance(mask, Raw) else message.runs
        grid.labels, grid.bytes_per_label = mask.labels, mask.label_bytes
        if isinstance(mask, Runs):
            message.runs.lengths = mask.lengths
    grid.height_pixels, grid.width_pixels = mask.height, mask.width


def _load_mask(message: masks_pb2.Mask) -> Mask:
    match message.WhichOneof("encoding"):
        case "png":
            return Png(message.png)
        case "runs":
            runs = message.runs
            return Runs(
                runs.height_pixels, runs.width_pixels, runs.lengths, runs.labels, runs.bytes_per_label
            )
        case "raw":
            raw = message.raw
            return Raw(raw.height_pixels, raw.width_pixels, raw.labels, raw.bytes_per_label)
        case "coco":
            return CocoRle(message.coco.height_pixels, message.coco.width_pixels, message.coco.counts)
        case encoding:
            raise KeyError(encoding)
