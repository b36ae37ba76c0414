from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Masks(_message.Message):
    __slots__ = ("label_map", "object_masks")
    LABEL_MAP_FIELD_NUMBER: _ClassVar[int]
    OBJECT_MASKS_FIELD_NUMBER: _ClassVar[int]
    label_map: LabelMap
    object_masks: ObjectMasks
    def __init__(self, label_map: _Optional[_Union[LabelMap, _Mapping]] = ..., object_masks: _Optional[_Union[ObjectMasks, _Mapping]] = ...) -> None: ...

class LabelMap(_message.Message):
    __slots__ = ("mask", "ids")
    MASK_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    mask: Mask
    ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, mask: _Optional[_Union[Mask, _Mapping]] = ..., ids: _Optional[_Iterable[int]] = ...) -> None: ...

class ObjectMasks(_message.Message):
    __slots__ = ("masks",)
    class MasksEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: Mask
        def __init__(self, key: _Optional[int] = ..., value: _Optional[_Union[Mask, _Mapping]] = ...) -> None: ...
    MASKS_FIELD_NUMBER: _ClassVar[int]
    masks: _containers.MessageMap[int, Mask]
    def __init__(self, masks: _Optional[_Mapping[int, Mask]] = ...) -> None: ...

class Mask(_message.Message):
    __slots__ = ("png", "runs", "raw", "coco")
    PNG_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    COCO_FIELD_NUMBER: _ClassVar[int]
    png: bytes
    runs: RunLengths
    raw: RawLabels
    coco: CocoRunLengths
    def __init__(self, png: _Optional[bytes] = ..., runs: _Optional[_Union[RunLengths, _Mapping]] = ..., raw: _Optional[_Union[RawLabels, _Mapping]] = ..., coco: _Optional[_Union[CocoRunLengths, _Mapping]] = ...) -> None: ...

class RunLengths(_message.Message):
    __slots__ = ("height_pixels", "width_pixels", "lengths", "labels", "bytes_per_label")
    HEIGHT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    LENGTHS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    BYTES_PER_LABEL_FIELD_NUMBER: _ClassVar[int]
    height_pixels: int
    width_pixels: int
    lengths: bytes
    labels: bytes
    bytes_per_label: int
    def __init__(self, height_pixels: _Optional[int] = ..., width_pixels: _Optional[int] = ..., lengths: _Optional[bytes] = ..., labels: _Optional[bytes] = ..., bytes_per_label: _Optional[int] = ...) -> None: ...

class RawLabels(_message.Message):
    __slots__ = ("height_pixels", "width_pixels", "labels", "bytes_per_label")
    HEIGHT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    BYTES_PER_LABEL_FIELD_NUMBER: _ClassVar[int]
    height_pixels: int
    width_pixels: int
    labels: bytes
    bytes_per_label: int
    def __init__(self, height_pixels: _Optional[int] = ..., width_pixels: _Optional[int] = ..., labels: _Optional[bytes] = ..., bytes_per_label: _Optional[int] = ...) -> None: ...

class CocoRunLengths(_message.Message):
    __slots__ = ("height_pixels", "width_pixels", "counts")
    HEIGHT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    height_pixels: int
    width_pixels: int
    counts: bytes
    def __init__(self, height_pixels: _Optional[int] = ..., width_pixels: _Optional[int] = ..., counts: _Optional[bytes] = ...) -> None: ...
