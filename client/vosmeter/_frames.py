"""What a sequence does to its frames before they are sent: it scales predictions, and drops repeats."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from vosmeter._scaling import Size
from vosmeter._stream import Slot, Stream
from vosmeter_common.datasets.peek import first_mask
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.converting import convert
from vosmeter_common.masks.encodings import LabelMap, Mask, Masks, ObjectMasks
from vosmeter_common.masks.png import mask_size
from vosmeter_common.protocols import protocol_named
from vosmeter_common.stream import Frame
from vosmeter_common.text import some_names


@dataclass
class FrameSender:
    """Sends one sequence's frames. The two functions may ask a server, so each is called once at most."""

    stream: Stream
    find_protocol: Callable[[], str]
    find_size: Callable[[], Size | None]
    """The size that was given, or that of the hosted truth."""
    resize: bool
    keep_first: bool
    _truth_size: Size | None = None
    _sent: dict[int, tuple[Slot, int, int]] = field(default_factory=dict)
    """By frame, its answer and the hashes of its truth and its prediction."""
    _dropped: set[int] = field(default_factory=set)
    _conversions: dict[str, None] = field(default_factory=dict)

    @cached_property
    def keeps_overlaps(self) -> bool:
        """Whether the protocol lets a pixel belong to several objects."""
        return protocol_named(self.find_protocol()).labels.keeps_overlaps

    @cached_property
    def known_size(self) -> Size | None:
        """The size to scale to, if it does not have to come from a frame's truth."""
        return self.find_size() if self.resize else None

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was done to the frames that a reader of the result must know."""
        frames = some_names([str(number) for number in sorted(self._dropped)])
        dropped = [f"repeats with other masks were dropped, of frame {frames}"] if frames else []
        return (*self._conversions, *dropped)

    def size_for(self, number: int, truth: Masks | None) -> Size | None:
        """The size to which a frame's prediction is scaled, or None to leave it as it is."""
        if not self.resize or self.known_size:
            return self.known_size
        if truth is not None:
            self._truth_size = mask_size(first_mask(truth))
        declared = self.stream.config.frames
        if self._truth_size is None and (declared is None or number in declared):
            cause = "resize=True needs the truth's size, and no truth has come; pass resize=(height, width)"
            raise refusal(Reason.BAD_OPTION, cause)
        return self._truth_size

    def scaled(self, masks: Masks | None, size: Size | None) -> Masks | None:
        """Masks at another size. They are decided already, so each pixel takes its nearest neighbour."""
        if masks is None or size is None:
            return masks

        def scale(mask: Mask) -> Mask:
            mask, steps = convert(mask, alpha=False, threshold=None, size=size)
            self._conversions |= dict.fromkeys(f"the prediction was {step}" for step in steps)
            return mask

        if isinstance(masks, LabelMap):
            return LabelMap(scale(masks.mask), masks.ids)
        return ObjectMasks({object_id: scale(mask) for object_id, mask in masks.masks.items()})

    def send(self, frame: Frame) -> Slot:
        """Where the frame's answer will be. For a repeat that is dropped, that is the first one's."""
        if not self.keep_first:
            return self.stream.send([frame])[0]
        truth, prediction = (hash(pickle.dumps(masks)) for masks in (frame.truth, frame.prediction))
        slot, first_truth, first_prediction = self._sent.get(frame.number, (None, None, None))
        if slot is None or truth != first_truth:  # other truth is never excused: the evaluator refuses it
            slot = self.stream.send([frame])[0]
            self._sent.setdefault(frame.number, (slot, truth, prediction))
        elif prediction != first_prediction:
            self._dropped.add(frame.number)
        return slot
