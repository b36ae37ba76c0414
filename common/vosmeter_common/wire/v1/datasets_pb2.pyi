from google.protobuf import timestamp_pb2 as _timestamp_pb2
from vosmeter_common.wire.v1 import masks_pb2 as _masks_pb2
from vosmeter_common.wire.v1 import scorer_pb2 as _scorer_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Dataset(_message.Message):
    __slots__ = ("name", "protocol", "measures", "sequence_count", "hidden", "truth_digest", "set_name", "open_time", "close_time")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_COUNT_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    TRUTH_DIGEST_FIELD_NUMBER: _ClassVar[int]
    SET_NAME_FIELD_NUMBER: _ClassVar[int]
    OPEN_TIME_FIELD_NUMBER: _ClassVar[int]
    CLOSE_TIME_FIELD_NUMBER: _ClassVar[int]
    name: str
    protocol: str
    measures: _containers.RepeatedScalarFieldContainer[_scorer_pb2.Measure]
    sequence_count: int
    hidden: bool
    truth_digest: str
    set_name: str
    open_time: _timestamp_pb2.Timestamp
    close_time: _timestamp_pb2.Timestamp
    def __init__(self, name: _Optional[str] = ..., protocol: _Optional[str] = ..., measures: _Optional[_Iterable[_Union[_scorer_pb2.Measure, str]]] = ..., sequence_count: _Optional[int] = ..., hidden: bool = ..., truth_digest: _Optional[str] = ..., set_name: _Optional[str] = ..., open_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., close_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class SequenceManifest(_message.Message):
    __slots__ = ("name", "height_pixels", "width_pixels", "frames", "ids", "object_frames", "video", "text", "frame_names", "groups")
    class ObjectFramesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: _scorer_pb2.FrameNumbers
        def __init__(self, key: _Optional[int] = ..., value: _Optional[_Union[_scorer_pb2.FrameNumbers, _Mapping]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    OBJECT_FRAMES_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FRAME_NAMES_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    name: str
    height_pixels: int
    width_pixels: int
    frames: _containers.RepeatedScalarFieldContainer[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    object_frames: _containers.MessageMap[int, _scorer_pb2.FrameNumbers]
    video: str
    text: str
    frame_names: _containers.RepeatedScalarFieldContainer[str]
    groups: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., height_pixels: _Optional[int] = ..., width_pixels: _Optional[int] = ..., frames: _Optional[_Iterable[int]] = ..., ids: _Optional[_Iterable[int]] = ..., object_frames: _Optional[_Mapping[int, _scorer_pb2.FrameNumbers]] = ..., video: _Optional[str] = ..., text: _Optional[str] = ..., frame_names: _Optional[_Iterable[str]] = ..., groups: _Optional[_Iterable[str]] = ...) -> None: ...

class ListDatasetsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListDatasetsResponse(_message.Message):
    __slots__ = ("datasets",)
    DATASETS_FIELD_NUMBER: _ClassVar[int]
    datasets: _containers.RepeatedCompositeFieldContainer[Dataset]
    def __init__(self, datasets: _Optional[_Iterable[_Union[Dataset, _Mapping]]] = ...) -> None: ...

class GetManifestRequest(_message.Message):
    __slots__ = ("dataset", "page_token")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    dataset: str
    page_token: str
    def __init__(self, dataset: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class GetManifestResponse(_message.Message):
    __slots__ = ("dataset", "sequences", "next_page_token")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    SEQUENCES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    dataset: Dataset
    sequences: _containers.RepeatedCompositeFieldContainer[SequenceManifest]
    next_page_token: str
    def __init__(self, dataset: _Optional[_Union[Dataset, _Mapping]] = ..., sequences: _Optional[_Iterable[_Union[SequenceManifest, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetPromptsRequest(_message.Message):
    __slots__ = ("dataset", "sequence")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    dataset: str
    sequence: str
    def __init__(self, dataset: _Optional[str] = ..., sequence: _Optional[str] = ...) -> None: ...

class GetPromptsResponse(_message.Message):
    __slots__ = ("prompts",)
    PROMPTS_FIELD_NUMBER: _ClassVar[int]
    prompts: _containers.RepeatedCompositeFieldContainer[Prompt]
    def __init__(self, prompts: _Optional[_Iterable[_Union[Prompt, _Mapping]]] = ...) -> None: ...

class Prompt(_message.Message):
    __slots__ = ("frame", "id", "mask", "text")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    frame: int
    id: int
    mask: _masks_pb2.RunLengths
    text: str
    def __init__(self, frame: _Optional[int] = ..., id: _Optional[int] = ..., mask: _Optional[_Union[_masks_pb2.RunLengths, _Mapping]] = ..., text: _Optional[str] = ...) -> None: ...
