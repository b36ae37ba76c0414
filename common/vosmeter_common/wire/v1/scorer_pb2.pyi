from vosmeter_common.wire.v1 import masks_pb2 as _masks_pb2
from vosmeter_common.wire.v1 import results_pb2 as _results_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Measure(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MEASURE_UNSPECIFIED: _ClassVar[Measure]
    MEASURE_J: _ClassVar[Measure]
    MEASURE_F: _ClassVar[Measure]
    MEASURE_T: _ClassVar[Measure]
MEASURE_UNSPECIFIED: Measure
MEASURE_J: Measure
MEASURE_F: Measure
MEASURE_T: Measure

class ScoreSequenceRequest(_message.Message):
    __slots__ = ("config", "batch", "finish")
    CONFIG_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    FINISH_FIELD_NUMBER: _ClassVar[int]
    config: SequenceConfig
    batch: FrameBatch
    finish: Finish
    def __init__(self, config: _Optional[_Union[SequenceConfig, _Mapping]] = ..., batch: _Optional[_Union[FrameBatch, _Mapping]] = ..., finish: _Optional[_Union[Finish, _Mapping]] = ...) -> None: ...

class ScoreSequenceResponse(_message.Message):
    __slots__ = ("scores", "summary", "problems")
    SCORES_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    scores: ScoreBatch
    summary: Summary
    problems: ProblemList
    def __init__(self, scores: _Optional[_Union[ScoreBatch, _Mapping]] = ..., summary: _Optional[_Union[Summary, _Mapping]] = ..., problems: _Optional[_Union[ProblemList, _Mapping]] = ...) -> None: ...

class SequenceConfig(_message.Message):
    __slots__ = ("name", "protocol", "measures", "frames", "tolerance", "objects", "object_frames", "labelled", "summary_only", "list_problems", "flicker", "dataset", "run", "video", "descriptions", "void_value", "meaning", "small_batches")
    class ObjectFramesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: FrameNumbers
        def __init__(self, key: _Optional[int] = ..., value: _Optional[_Union[FrameNumbers, _Mapping]] = ...) -> None: ...
    class DescriptionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: _results_pb2.ObjectDescription
        def __init__(self, key: _Optional[int] = ..., value: _Optional[_Union[_results_pb2.ObjectDescription, _Mapping]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    OBJECTS_FIELD_NUMBER: _ClassVar[int]
    OBJECT_FRAMES_FIELD_NUMBER: _ClassVar[int]
    LABELLED_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_ONLY_FIELD_NUMBER: _ClassVar[int]
    LIST_PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    FLICKER_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    VOID_VALUE_FIELD_NUMBER: _ClassVar[int]
    MEANING_FIELD_NUMBER: _ClassVar[int]
    SMALL_BATCHES_FIELD_NUMBER: _ClassVar[int]
    name: str
    protocol: str
    measures: _containers.RepeatedScalarFieldContainer[Measure]
    frames: _containers.RepeatedScalarFieldContainer[int]
    tolerance: float
    objects: _containers.RepeatedScalarFieldContainer[int]
    object_frames: _containers.MessageMap[int, FrameNumbers]
    labelled: bool
    summary_only: bool
    list_problems: bool
    flicker: FlickerConfig
    dataset: str
    run: RunBinding
    video: str
    descriptions: _containers.MessageMap[int, _results_pb2.ObjectDescription]
    void_value: int
    meaning: _results_pb2.PixelMeaning
    small_batches: bool
    def __init__(self, name: _Optional[str] = ..., protocol: _Optional[str] = ..., measures: _Optional[_Iterable[_Union[Measure, str]]] = ..., frames: _Optional[_Iterable[int]] = ..., tolerance: _Optional[float] = ..., objects: _Optional[_Iterable[int]] = ..., object_frames: _Optional[_Mapping[int, FrameNumbers]] = ..., labelled: bool = ..., summary_only: bool = ..., list_problems: bool = ..., flicker: _Optional[_Union[FlickerConfig, _Mapping]] = ..., dataset: _Optional[str] = ..., run: _Optional[_Union[RunBinding, _Mapping]] = ..., video: _Optional[str] = ..., descriptions: _Optional[_Mapping[int, _results_pb2.ObjectDescription]] = ..., void_value: _Optional[int] = ..., meaning: _Optional[_Union[_results_pb2.PixelMeaning, _Mapping]] = ..., small_batches: bool = ...) -> None: ...

class FrameNumbers(_message.Message):
    __slots__ = ("frames",)
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, frames: _Optional[_Iterable[int]] = ...) -> None: ...

class FlickerConfig(_message.Message):
    __slots__ = ("cuts",)
    CUTS_FIELD_NUMBER: _ClassVar[int]
    cuts: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, cuts: _Optional[_Iterable[int]] = ...) -> None: ...

class RunBinding(_message.Message):
    __slots__ = ("run_id", "store_id", "keep_first")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIRST_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    store_id: str
    keep_first: bool
    def __init__(self, run_id: _Optional[str] = ..., store_id: _Optional[str] = ..., keep_first: bool = ...) -> None: ...

class FrameBatch(_message.Message):
    __slots__ = ("frames",)
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedCompositeFieldContainer[Frame]
    def __init__(self, frames: _Optional[_Iterable[_Union[Frame, _Mapping]]] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ("number", "prediction", "truth")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    PREDICTION_FIELD_NUMBER: _ClassVar[int]
    TRUTH_FIELD_NUMBER: _ClassVar[int]
    number: int
    prediction: _masks_pb2.Masks
    truth: _masks_pb2.Masks
    def __init__(self, number: _Optional[int] = ..., prediction: _Optional[_Union[_masks_pb2.Masks, _Mapping]] = ..., truth: _Optional[_Union[_masks_pb2.Masks, _Mapping]] = ...) -> None: ...

class Finish(_message.Message):
    __slots__ = ("frames_sent",)
    FRAMES_SENT_FIELD_NUMBER: _ClassVar[int]
    frames_sent: int
    def __init__(self, frames_sent: _Optional[int] = ...) -> None: ...

class ScoreBatch(_message.Message):
    __slots__ = ("frames_answered", "frames")
    FRAMES_ANSWERED_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    frames_answered: int
    frames: _containers.RepeatedCompositeFieldContainer[FrameScores]
    def __init__(self, frames_answered: _Optional[int] = ..., frames: _Optional[_Iterable[_Union[FrameScores, _Mapping]]] = ...) -> None: ...

class FrameScores(_message.Message):
    __slots__ = ("number", "objects", "late_t", "overlaps")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    OBJECTS_FIELD_NUMBER: _ClassVar[int]
    LATE_T_FIELD_NUMBER: _ClassVar[int]
    OVERLAPS_FIELD_NUMBER: _ClassVar[int]
    number: int
    objects: _containers.RepeatedCompositeFieldContainer[ObjectScores]
    late_t: _containers.RepeatedCompositeFieldContainer[LateT]
    overlaps: _containers.RepeatedCompositeFieldContainer[Overlap]
    def __init__(self, number: _Optional[int] = ..., objects: _Optional[_Iterable[_Union[ObjectScores, _Mapping]]] = ..., late_t: _Optional[_Iterable[_Union[LateT, _Mapping]]] = ..., overlaps: _Optional[_Iterable[_Union[Overlap, _Mapping]]] = ...) -> None: ...

class ObjectScores(_message.Message):
    __slots__ = ("id", "j", "f", "t", "t_undefined", "mean_j", "mean_f", "mean_t")
    ID_FIELD_NUMBER: _ClassVar[int]
    J_FIELD_NUMBER: _ClassVar[int]
    F_FIELD_NUMBER: _ClassVar[int]
    T_FIELD_NUMBER: _ClassVar[int]
    T_UNDEFINED_FIELD_NUMBER: _ClassVar[int]
    MEAN_J_FIELD_NUMBER: _ClassVar[int]
    MEAN_F_FIELD_NUMBER: _ClassVar[int]
    MEAN_T_FIELD_NUMBER: _ClassVar[int]
    id: int
    j: float
    f: float
    t: float
    t_undefined: str
    mean_j: float
    mean_f: float
    mean_t: float
    def __init__(self, id: _Optional[int] = ..., j: _Optional[float] = ..., f: _Optional[float] = ..., t: _Optional[float] = ..., t_undefined: _Optional[str] = ..., mean_j: _Optional[float] = ..., mean_f: _Optional[float] = ..., mean_t: _Optional[float] = ...) -> None: ...

class LateT(_message.Message):
    __slots__ = ("frame", "id", "t", "t_undefined")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    T_FIELD_NUMBER: _ClassVar[int]
    T_UNDEFINED_FIELD_NUMBER: _ClassVar[int]
    frame: int
    id: int
    t: float
    t_undefined: str
    def __init__(self, frame: _Optional[int] = ..., id: _Optional[int] = ..., t: _Optional[float] = ..., t_undefined: _Optional[str] = ...) -> None: ...

class Overlap(_message.Message):
    __slots__ = ("id", "proposal", "j", "f")
    ID_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    J_FIELD_NUMBER: _ClassVar[int]
    F_FIELD_NUMBER: _ClassVar[int]
    id: int
    proposal: int
    j: float
    f: float
    def __init__(self, id: _Optional[int] = ..., proposal: _Optional[int] = ..., j: _Optional[float] = ..., f: _Optional[float] = ...) -> None: ...

class Summary(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: _results_pb2.SequenceResult
    def __init__(self, result: _Optional[_Union[_results_pb2.SequenceResult, _Mapping]] = ...) -> None: ...

class ProblemList(_message.Message):
    __slots__ = ("problems",)
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    problems: _containers.RepeatedCompositeFieldContainer[Problem]
    def __init__(self, problems: _Optional[_Iterable[_Union[Problem, _Mapping]]] = ...) -> None: ...

class Problem(_message.Message):
    __slots__ = ("reason", "cause", "sequence", "frame", "side", "advice")
    REASON_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    ADVICE_FIELD_NUMBER: _ClassVar[int]
    reason: str
    cause: str
    sequence: str
    frame: int
    side: str
    advice: str
    def __init__(self, reason: _Optional[str] = ..., cause: _Optional[str] = ..., sequence: _Optional[str] = ..., frame: _Optional[int] = ..., side: _Optional[str] = ..., advice: _Optional[str] = ...) -> None: ...
