"""The ``alerts`` section."""

from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, PlainValidator

from flared.config.fields import ClassName, Interval, Section, written
from flared.domain.alerts import KINDS, LEVELS, Kind
from flared.domain.forecasts import Scope
from flared.domain.targets import FlareClass


def _check_level(level: FlareClass) -> FlareClass:
    if level not in LEVELS:
        raise ValueError(f"use one of the alert levels: {', '.join(map(str, LEVELS))}")
    return level


def _parse_threshold(value: object) -> float | None:
    if value == "off":
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1:
        raise ValueError("write a probability above 0 and up to 1, such as 0.3, or off")
    return float(value)


Level = Annotated[ClassName, AfterValidator(_check_level)]
Threshold = Annotated[float | None, PlainValidator(_parse_threshold)]


class SinkSettings(Section):
    """One destination. Any other key is an option for the sink itself, and may be secret."""

    model_config = ConfigDict(extra="allow")

    type: str
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,40}$")] | None = None
    kinds: Annotated[tuple[Kind, ...], Field(min_length=1)] = KINDS
    min_class: Level = written("C1")
    deadline: Interval = written("20s")

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [("type", self.type), ("name", self.name)]


class AlertSettings(Section):
    thresholds: dict[Scope, dict[Level, Threshold]] = Field(default_factory=dict)
    clear_below: Annotated[float, Field(gt=0, le=1)] = 0.5
    hold: Interval = written("24h")
    sinks: tuple[SinkSettings, ...] = ()
