"""The server's settings. A flag wins over a `VOSMETER_*` variable."""

from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from vosmeter_common.errors import Problem, Reason, error_of

_HOST_AND_PORT = r".+:\d{1,5}"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VOSMETER_", env_ignore_empty=True, frozen=True)

    listen: Annotated[str, Field(pattern=f"^{_HOST_AND_PORT}$")] = "127.0.0.1:50051"
    metrics: Annotated[str, Field(pattern=f"^({_HOST_AND_PORT}|off)$")] = "127.0.0.1:9464"
    workers: PositiveInt | None = None
    max_streams: PositiveInt = 512
    max_queued_mib: PositiveInt = 512
    idle_seconds: PositiveFloat = 600
    drain_seconds: Annotated[float, Field(ge=0)] = 25
    drain_delay_seconds: Annotated[float, Field(ge=0)] = 0
    max_connection_seconds: PositiveFloat = 300
    log_level: Literal["debug", "info", "warning", "error"] = "info"


def load_settings(**flags: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        causes = (f"the setting {'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise error_of([Problem(Reason.BAD_OPTION, cause) for cause in causes]) from None
