from google.protobuf import timestamp_pb2 as _timestamp_pb2
from vosmeter_common.wire.v1 import results_pb2 as _results_pb2
from vosmeter_common.wire.v1 import scorer_pb2 as _scorer_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Run(_message.Message):
    __slots__ = ("id", "store_id", "name", "team", "dataset", "protocol", "measures", "hidden", "create_time", "sequence_count", "stored_count", "summary", "release_time", "stale", "scorer_version", "failure")
    ID_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_COUNT_FIELD_NUMBER: _ClassVar[int]
    STORED_COUNT_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    RELEASE_TIME_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    SCORER_VERSION_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    id: str
    store_id: str
    name: str
    team: str
    dataset: str
    protocol: str
    measures: _containers.RepeatedScalarFieldContainer[_scorer_pb2.Measure]
    hidden: bool
    create_time: _timestamp_pb2.Timestamp
    sequence_count: int
    stored_count: int
    summary: RunSummary
    release_time: _timestamp_pb2.Timestamp
    stale: bool
    scorer_version: str
    failure: _scorer_pb2.Problem
    def __init__(self, id: _Optional[str] = ..., store_id: _Optional[str] = ..., name: _Optional[str] = ..., team: _Optional[str] = ..., dataset: _Optional[str] = ..., protocol: _Optional[str] = ..., measures: _Optional[_Iterable[_Union[_scorer_pb2.Measure, str]]] = ..., hidden: bool = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., sequence_count: _Optional[int] = ..., stored_count: _Optional[int] = ..., summary: _Optional[_Union[RunSummary, _Mapping]] = ..., release_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., stale: bool = ..., scorer_version: _Optional[str] = ..., failure: _Optional[_Union[_scorer_pb2.Problem, _Mapping]] = ...) -> None: ...

class RunSummary(_message.Message):
    __slots__ = ("measures", "blends", "t_of_all", "figures", "groups")
    class BlendsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    BLENDS_FIELD_NUMBER: _ClassVar[int]
    T_OF_ALL_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    measures: _containers.RepeatedCompositeFieldContainer[_results_pb2.Statistics]
    blends: _containers.ScalarMap[str, float]
    t_of_all: float
    figures: _containers.RepeatedCompositeFieldContainer[_results_pb2.Figure]
    groups: _containers.RepeatedCompositeFieldContainer[_results_pb2.GroupSummary]
    def __init__(self, measures: _Optional[_Iterable[_Union[_results_pb2.Statistics, _Mapping]]] = ..., blends: _Optional[_Mapping[str, float]] = ..., t_of_all: _Optional[float] = ..., figures: _Optional[_Iterable[_Union[_results_pb2.Figure, _Mapping]]] = ..., groups: _Optional[_Iterable[_Union[_results_pb2.GroupSummary, _Mapping]]] = ...) -> None: ...

class RunReference(_message.Message):
    __slots__ = ("id", "name", "team", "store_id")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    team: str
    store_id: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., team: _Optional[str] = ..., store_id: _Optional[str] = ...) -> None: ...

class GetStoreRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetStoreResponse(_message.Message):
    __slots__ = ("store_id",)
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    store_id: str
    def __init__(self, store_id: _Optional[str] = ...) -> None: ...

class OpenRunRequest(_message.Message):
    __slots__ = ("name", "dataset", "measures", "conversions", "store_id")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    CONVERSIONS_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    name: str
    dataset: str
    measures: _containers.RepeatedScalarFieldContainer[_scorer_pb2.Measure]
    conversions: _containers.RepeatedScalarFieldContainer[str]
    store_id: str
    def __init__(self, name: _Optional[str] = ..., dataset: _Optional[str] = ..., measures: _Optional[_Iterable[_Union[_scorer_pb2.Measure, str]]] = ..., conversions: _Optional[_Iterable[str]] = ..., store_id: _Optional[str] = ...) -> None: ...

class OpenRunResponse(_message.Message):
    __slots__ = ("run",)
    RUN_FIELD_NUMBER: _ClassVar[int]
    run: Run
    def __init__(self, run: _Optional[_Union[Run, _Mapping]] = ...) -> None: ...

class GetRunRequest(_message.Message):
    __slots__ = ("run",)
    RUN_FIELD_NUMBER: _ClassVar[int]
    run: RunReference
    def __init__(self, run: _Optional[_Union[RunReference, _Mapping]] = ...) -> None: ...

class GetRunResponse(_message.Message):
    __slots__ = ("run", "missing", "kept_first", "releases_left", "releasable", "sequences_readable", "set_name", "conversions", "warnings")
    RUN_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIRST_FIELD_NUMBER: _ClassVar[int]
    RELEASES_LEFT_FIELD_NUMBER: _ClassVar[int]
    RELEASABLE_FIELD_NUMBER: _ClassVar[int]
    SEQUENCES_READABLE_FIELD_NUMBER: _ClassVar[int]
    SET_NAME_FIELD_NUMBER: _ClassVar[int]
    CONVERSIONS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    run: Run
    missing: _containers.RepeatedScalarFieldContainer[str]
    kept_first: _containers.RepeatedScalarFieldContainer[str]
    releases_left: int
    releasable: bool
    sequences_readable: bool
    set_name: str
    conversions: _containers.RepeatedScalarFieldContainer[str]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, run: _Optional[_Union[Run, _Mapping]] = ..., missing: _Optional[_Iterable[str]] = ..., kept_first: _Optional[_Iterable[str]] = ..., releases_left: _Optional[int] = ..., releasable: bool = ..., sequences_readable: bool = ..., set_name: _Optional[str] = ..., conversions: _Optional[_Iterable[str]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class ReleaseRunRequest(_message.Message):
    __slots__ = ("run", "wait_seconds")
    RUN_FIELD_NUMBER: _ClassVar[int]
    WAIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    run: RunReference
    wait_seconds: float
    def __init__(self, run: _Optional[_Union[RunReference, _Mapping]] = ..., wait_seconds: _Optional[float] = ...) -> None: ...

class ReleaseRunResponse(_message.Message):
    __slots__ = ("run", "scored_count")
    RUN_FIELD_NUMBER: _ClassVar[int]
    SCORED_COUNT_FIELD_NUMBER: _ClassVar[int]
    run: Run
    scored_count: int
    def __init__(self, run: _Optional[_Union[Run, _Mapping]] = ..., scored_count: _Optional[int] = ...) -> None: ...

class ScoreRunRequest(_message.Message):
    __slots__ = ("run", "wait_seconds", "rescore")
    RUN_FIELD_NUMBER: _ClassVar[int]
    WAIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    RESCORE_FIELD_NUMBER: _ClassVar[int]
    run: RunReference
    wait_seconds: float
    rescore: bool
    def __init__(self, run: _Optional[_Union[RunReference, _Mapping]] = ..., wait_seconds: _Optional[float] = ..., rescore: bool = ...) -> None: ...

class ScoreRunResponse(_message.Message):
    __slots__ = ("run", "done", "scored_count")
    RUN_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    SCORED_COUNT_FIELD_NUMBER: _ClassVar[int]
    run: Run
    done: bool
    scored_count: int
    def __init__(self, run: _Optional[_Union[Run, _Mapping]] = ..., done: bool = ..., scored_count: _Optional[int] = ...) -> None: ...

class RefundReleaseRequest(_message.Message):
    __slots__ = ("team", "name", "store_id")
    TEAM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    team: str
    name: str
    store_id: str
    def __init__(self, team: _Optional[str] = ..., name: _Optional[str] = ..., store_id: _Optional[str] = ...) -> None: ...

class RefundReleaseResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListRunSequencesRequest(_message.Message):
    __slots__ = ("run", "page_token")
    RUN_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    run: RunReference
    page_token: str
    def __init__(self, run: _Optional[_Union[RunReference, _Mapping]] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListRunSequencesResponse(_message.Message):
    __slots__ = ("sequences", "tags", "next_page_token", "scorer_versions")
    class TagsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Tags
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Tags, _Mapping]] = ...) -> None: ...
    SEQUENCES_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SCORER_VERSIONS_FIELD_NUMBER: _ClassVar[int]
    sequences: _containers.RepeatedCompositeFieldContainer[_results_pb2.SequenceResult]
    tags: _containers.MessageMap[str, Tags]
    next_page_token: str
    scorer_versions: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, sequences: _Optional[_Iterable[_Union[_results_pb2.SequenceResult, _Mapping]]] = ..., tags: _Optional[_Mapping[str, Tags]] = ..., next_page_token: _Optional[str] = ..., scorer_versions: _Optional[_Iterable[str]] = ...) -> None: ...

class Tags(_message.Message):
    __slots__ = ("tags",)
    TAGS_FIELD_NUMBER: _ClassVar[int]
    tags: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tags: _Optional[_Iterable[str]] = ...) -> None: ...

class ListRunsRequest(_message.Message):
    __slots__ = ("dataset", "page_token", "store_id")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    dataset: str
    page_token: str
    store_id: str
    def __init__(self, dataset: _Optional[str] = ..., page_token: _Optional[str] = ..., store_id: _Optional[str] = ...) -> None: ...

class ListRunsResponse(_message.Message):
    __slots__ = ("runs", "next_page_token")
    RUNS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[Run]
    next_page_token: str
    def __init__(self, runs: _Optional[_Iterable[_Union[Run, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteRunRequest(_message.Message):
    __slots__ = ("run",)
    RUN_FIELD_NUMBER: _ClassVar[int]
    run: RunReference
    def __init__(self, run: _Optional[_Union[RunReference, _Mapping]] = ...) -> None: ...

class DeleteRunResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetLeaderboardRequest(_message.Message):
    __slots__ = ("dataset", "limit", "store_id", "best_of_team")
    DATASET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    BEST_OF_TEAM_FIELD_NUMBER: _ClassVar[int]
    dataset: str
    limit: int
    store_id: str
    best_of_team: bool
    def __init__(self, dataset: _Optional[str] = ..., limit: _Optional[int] = ..., store_id: _Optional[str] = ..., best_of_team: bool = ...) -> None: ...

class GetLeaderboardResponse(_message.Message):
    __slots__ = ("runs", "stale_runs")
    RUNS_FIELD_NUMBER: _ClassVar[int]
    STALE_RUNS_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[Run]
    stale_runs: _containers.RepeatedCompositeFieldContainer[Run]
    def __init__(self, runs: _Optional[_Iterable[_Union[Run, _Mapping]]] = ..., stale_runs: _Optional[_Iterable[_Union[Run, _Mapping]]] = ...) -> None: ...
