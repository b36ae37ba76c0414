from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SequenceResult(_message.Message):
    __slots__ = ("name", "protocol", "tolerance", "height_pixels", "width_pixels", "measures", "objects", "truth_digest", "prediction_digest", "binary_truth", "derived_attributes", "warnings", "events", "video", "meaning")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    OBJECTS_FIELD_NUMBER: _ClassVar[int]
    TRUTH_DIGEST_FIELD_NUMBER: _ClassVar[int]
    PREDICTION_DIGEST_FIELD_NUMBER: _ClassVar[int]
    BINARY_TRUTH_FIELD_NUMBER: _ClassVar[int]
    DERIVED_ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    MEANING_FIELD_NUMBER: _ClassVar[int]
    name: str
    protocol: str
    tolerance: float
    height_pixels: int
    width_pixels: int
    measures: _containers.RepeatedCompositeFieldContainer[Statistics]
    objects: _containers.RepeatedCompositeFieldContainer[ObjectResult]
    truth_digest: str
    prediction_digest: str
    binary_truth: bool
    derived_attributes: _containers.RepeatedScalarFieldContainer[str]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    events: _containers.RepeatedCompositeFieldContainer[FlickerEvent]
    video: str
    meaning: PixelMeaning
    def __init__(self, name: _Optional[str] = ..., protocol: _Optional[str] = ..., tolerance: _Optional[float] = ..., height_pixels: _Optional[int] = ..., width_pixels: _Optional[int] = ..., measures: _Optional[_Iterable[_Union[Statistics, _Mapping]]] = ..., objects: _Optional[_Iterable[_Union[ObjectResult, _Mapping]]] = ..., truth_digest: _Optional[str] = ..., prediction_digest: _Optional[str] = ..., binary_truth: bool = ..., derived_attributes: _Optional[_Iterable[str]] = ..., warnings: _Optional[_Iterable[str]] = ..., events: _Optional[_Iterable[_Union[FlickerEvent, _Mapping]]] = ..., video: _Optional[str] = ..., meaning: _Optional[_Union[PixelMeaning, _Mapping]] = ...) -> None: ...

class PixelMeaning(_message.Message):
    __slots__ = ("truth_kind", "truth_ids", "predicted_ids", "white_is_object", "void_value")
    TRUTH_KIND_FIELD_NUMBER: _ClassVar[int]
    TRUTH_IDS_FIELD_NUMBER: _ClassVar[int]
    PREDICTED_IDS_FIELD_NUMBER: _ClassVar[int]
    WHITE_IS_OBJECT_FIELD_NUMBER: _ClassVar[int]
    VOID_VALUE_FIELD_NUMBER: _ClassVar[int]
    truth_kind: str
    truth_ids: str
    predicted_ids: str
    white_is_object: bool
    void_value: int
    def __init__(self, truth_kind: _Optional[str] = ..., truth_ids: _Optional[str] = ..., predicted_ids: _Optional[str] = ..., white_is_object: bool = ..., void_value: _Optional[int] = ...) -> None: ...

class ObjectResult(_message.Message):
    __slots__ = ("id", "frames", "measures", "t_undefined", "proposal", "figures", "description")
    class TUndefinedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    T_UNDEFINED_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    id: int
    frames: _containers.RepeatedScalarFieldContainer[int]
    measures: _containers.RepeatedCompositeFieldContainer[Statistics]
    t_undefined: _containers.ScalarMap[int, str]
    proposal: int
    figures: _containers.RepeatedCompositeFieldContainer[Figure]
    description: ObjectDescription
    def __init__(self, id: _Optional[int] = ..., frames: _Optional[_Iterable[int]] = ..., measures: _Optional[_Iterable[_Union[Statistics, _Mapping]]] = ..., t_undefined: _Optional[_Mapping[int, str]] = ..., proposal: _Optional[int] = ..., figures: _Optional[_Iterable[_Union[Figure, _Mapping]]] = ..., description: _Optional[_Union[ObjectDescription, _Mapping]] = ...) -> None: ...

class Figure(_message.Message):
    __slots__ = ("name", "value")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    name: str
    value: float
    def __init__(self, name: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...

class ObjectDescription(_message.Message):
    __slots__ = ("groups", "text", "row_name")
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ROW_NAME_FIELD_NUMBER: _ClassVar[int]
    groups: _containers.RepeatedScalarFieldContainer[str]
    text: str
    row_name: str
    def __init__(self, groups: _Optional[_Iterable[str]] = ..., text: _Optional[str] = ..., row_name: _Optional[str] = ...) -> None: ...

class GroupSummary(_message.Message):
    __slots__ = ("name", "measures", "figures")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    name: str
    measures: _containers.RepeatedCompositeFieldContainer[Statistics]
    figures: _containers.RepeatedCompositeFieldContainer[Figure]
    def __init__(self, name: _Optional[str] = ..., measures: _Optional[_Iterable[_Union[Statistics, _Mapping]]] = ..., figures: _Optional[_Iterable[_Union[Figure, _Mapping]]] = ...) -> None: ...

class Statistics(_message.Message):
    __slots__ = ("measure", "mean", "recall", "decay", "values")
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    RECALL_FIELD_NUMBER: _ClassVar[int]
    DECAY_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    measure: str
    mean: float
    recall: float
    decay: float
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, measure: _Optional[str] = ..., mean: _Optional[float] = ..., recall: _Optional[float] = ..., decay: _Optional[float] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...

class FlickerEvent(_message.Message):
    __slots__ = ("kind", "object", "frames", "box_pixels", "severity", "other_object")
    KIND_FIELD_NUMBER: _ClassVar[int]
    OBJECT_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    BOX_PIXELS_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    OTHER_OBJECT_FIELD_NUMBER: _ClassVar[int]
    kind: str
    object: int
    frames: _containers.RepeatedScalarFieldContainer[int]
    box_pixels: _containers.RepeatedScalarFieldContainer[int]
    severity: float
    other_object: int
    def __init__(self, kind: _Optional[str] = ..., object: _Optional[int] = ..., frames: _Optional[_Iterable[int]] = ..., box_pixels: _Optional[_Iterable[int]] = ..., severity: _Optional[float] = ..., other_object: _Optional[int] = ...) -> None: ...
