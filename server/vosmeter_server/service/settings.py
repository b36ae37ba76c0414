"""The server's settings. A flag wins over a `VOSMETER_*` variable, and that over the config file."""

import ipaddress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from vosmeter_common.errors import Problem, Reason, error_of, refusal
from vosmeter_server.hosting.specs import DatasetName, DatasetSpec

_MOST_CONNECTION_SECONDS = 2_000_000  # gRPC takes milliseconds, in 32 bits
# The program and gRPC's buffers; the least that scoring needs beside them; what it gets by default.
_PROGRAM_MIB, _LEAST_SCORING_MIB, _SCORING_MIB = 256, 256, 768
_CACHE_MIB = 512


def _address(text: str) -> str:
    host, _, port = text.rpartition(":")
    # gRPC would wrap a larger port around, and listen on another.
    if not (host and port.isascii() and port.isdigit() and int(port) <= 65_535):
        raise ValueError("give HOST:PORT, with a port from 0 to 65535")
    return text


class Settings(BaseSettings):
    """All that `vosmeter serve` can be told. docs/operations.md is the reference."""

    model_config = SettingsConfigDict(env_prefix="VOSMETER_", env_ignore_empty=True, frozen=True)

    listen: Annotated[str, AfterValidator(_address)] = "127.0.0.1:50051"
    metrics: Annotated[str, AfterValidator(lambda text: text if text == "off" else _address(text))] = (
        "127.0.0.1:9464"
    )
    workers: PositiveInt | None = None
    max_streams: PositiveInt = 512
    max_team_streams: PositiveInt | None = None
    max_team_store_mib: PositiveInt = 10_240
    memory_mib: PositiveInt | None = None
    idle_seconds: PositiveFloat = 600
    drain_seconds: Annotated[float, Field(ge=0)] = 25
    drain_delay_seconds: Annotated[float, Field(ge=0)] = 0
    max_connection_seconds: Annotated[float, Field(gt=0, le=_MOST_CONNECTION_SECONDS)] = 300
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    config: Path | None = None
    dataset: tuple[str, ...] | str = ()
    """Each as NAME=PATH. `load_settings` adds them to `datasets`."""
    datasets: dict[DatasetName, DatasetSpec] = Field(default_factory=dict)
    cache_mib: NonNegativeInt | None = None
    store: SecretStr | None = None
    tokens: Path | None = None
    allow_anonymous: bool = False
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None

    @property
    def cache_bytes(self) -> int:
        """The most that decoded ground truth may take: by default a third of the memory."""
        if self.cache_mib is not None:
            return self.cache_mib * 2**20
        if self.memory_mib is None:
            return _CACHE_MIB * 2**20
        return max(0, min(self.memory_mib // 3, self.memory_mib - _PROGRAM_MIB - _LEAST_SCORING_MIB)) * 2**20

    @property
    def stream_bytes(self) -> int:
        """What the streams may hold together. As much again is left for the frames being read and scored."""
        default = (_PROGRAM_MIB + _SCORING_MIB) * 2**20 + self.cache_bytes
        whole = self.memory_mib * 2**20 if self.memory_mib else default
        # Not what the cache really holds, which would show hidden truth's size in the metrics.
        return (whole - _PROGRAM_MIB * 2**20 - (self.cache_bytes if self.datasets else 0)) // 2

    @property
    def trusts_anyone(self) -> bool:
        """Whether hosted data and runs are open where there are no tokens."""
        host = self.listen.rpartition(":")[0].strip("[]")
        try:
            return self.allow_anonymous or host == "localhost" or ipaddress.ip_address(host).is_loopback
        except ValueError:
            return False


def load_settings(**flags: Any) -> Settings:
    """The settings from these flags, the environment and the config file. None is a flag not given."""
    given = _validated({name: value for name, value in flags.items() if value not in (None, ())})
    values = _from_file(given.config) | {name: getattr(given, name) for name in given.model_fields_set}
    datasets = dict(_validated(values).datasets)
    for text in (given.dataset,) if isinstance(given.dataset, str) else given.dataset:
        name, _, path = text.partition("=")
        if not path or name in datasets:
            raise refusal(Reason.BAD_OPTION, f"give each data set once, as NAME=PATH; {text!r} is not that")
        datasets[name] = DatasetSpec(path=Path(path))
    settings = _validated(values | {"datasets": datasets})
    if 2 * settings.stream_bytes < _LEAST_SCORING_MIB * 2**20:
        least = _PROGRAM_MIB + _LEAST_SCORING_MIB + (settings.cache_mib or 0)
        raise refusal(Reason.BAD_OPTION, f"the setting memory_mib: it must be {least} or more")
    if settings.datasets and not (settings.tokens or settings.trusts_anyone):
        cause = (
            "off loopback, a hosted data set needs --tokens FILE or, on a trusted network, --allow-anonymous"
        )
        raise refusal(Reason.MISCONFIGURED, cause)
    return settings


def _from_file(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    from vosmeter_server.service.config_file import read_config

    values = read_config(path)
    if unknown := sorted(values.keys() - (Settings.model_fields.keys() - {"config", "dataset"})):
        # A line that lacks the space after its colon becomes a key, password and all.
        name = unknown[0].partition(":")[0]
        raise refusal(Reason.BAD_OPTION, f"the file cannot have a setting {name!r}", path=str(path))
    return values


def _validated(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        said = (
            (each["loc"], each["msg"].removeprefix("Value error, ").rstrip(".")) for each in error.errors()
        )
        causes = (f"the setting {'.'.join(map(str, place))}: {text}" for place, text in said)
        raise error_of([Problem(Reason.BAD_OPTION, cause) for cause in causes]) from None
    except ValueError as error:  # a variable that should be JSON
        raise refusal(Reason.BAD_OPTION, f"a VOSMETER_* variable cannot be read: {error}") from None
