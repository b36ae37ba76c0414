"""What the operator says about a data set. docs/hosting.md is the reference."""

import contextlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from vosmeter_common.protocols import protocol_named
from vosmeter_common.stream import DEFAULT_TOLERANCE, MEASURES, check_tolerance, check_void, checked_measures

DatasetName = Annotated[str, Field(pattern=r"^\w[\w./+-]{0,127}$")]
Prompts = Literal["none", "first-frame", "first-appearance"]
_HIDDEN_ONLY = {"decimals", "quota", "quota_hours"}


class DatasetSpec(BaseModel):
    """One data set's block of the config file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    path: Path
    protocol: Annotated[str, AfterValidator(lambda name: protocol_named(name).name)] | None = None
    set: str | None = None
    sequences: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    tolerance: float = DEFAULT_TOLERANCE
    measures: tuple[str, ...] = MEASURES
    void: int | None = None
    attributes: Path | None = None
    prompts: Prompts | None = None
    ids: Literal["prompted", "all"] | None = None
    public_leaderboard: bool = False
    opens: AwareDatetime | None = None
    closes: AwareDatetime | None = None
    hidden: bool = False
    decimals: int = Field(default=3, ge=0, le=6)
    quota: int = Field(default=5, ge=0)
    quota_hours: float | None = Field(default=None, gt=0)

    @property
    def public_prompts(self) -> Prompts:
        """Which masks clients may fetch."""
        return self.prompts or ("none" if self.hidden else "first-appearance")

    @property
    def all_ids_public(self) -> bool:
        """Whether the manifest also names the objects that have no public prompt."""
        return self.ids == "all" if self.ids else not self.hidden

    @field_validator("measures", mode="before")
    @classmethod
    def _measures(cls, value: object) -> tuple[str, ...]:
        return checked_measures(map(str, value) if isinstance(value, list | tuple) else str(value))

    @field_validator("opens", "closes", mode="wrap")
    @classmethod
    def _time(cls, value: object, parse: Callable[[object], datetime | None]) -> datetime | None:
        with contextlib.suppress(ValueError):
            if not str(value).isdigit():  # 20300601 would be read as seconds since 1970
                return parse(value)
        raise ValueError("give a time with its zone, such as 2030-06-01T00:00Z or 2030-06-01T23:59-12:00")

    @model_validator(mode="after")
    def _consistent(self) -> "DatasetSpec":
        check_tolerance(self.tolerance)
        check_void(self.void)
        if self.hidden and self.protocol is None:
            raise ValueError("a hidden data set needs its protocol named")
        if self.opens and self.closes and self.closes <= self.opens:
            raise ValueError("it must open before it closes")
        # Whoever sets a quota believes that the truth is hidden.
        if not self.hidden and (given := sorted(_HIDDEN_ONLY & self.model_fields_set)):
            raise ValueError(f"{given[0]} needs hidden: true")
        return self
