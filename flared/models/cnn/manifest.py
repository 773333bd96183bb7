"""What a CNN reads, and the manifest of a trained one."""

from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from flared.config.fields import ClassName, Interval, Section
from flared.domain.forecasts import ModelCard
from flared.domain.magnetograms import LINE_OF_SIGHT, SHARP_PIXEL_SIZE, VECTOR, ImageNeed, Segment
from flared.models.manifest import Calibration, FileName, Manifest
from flared.represent.field.extrapolation import Extrapolation
from flared.represent.views import View

LEVELS = 20
MEGAMETRES_PER_LEVEL = 10 * SHARP_PIXEL_SIZE

_SECONDS_TO_EXTRAPOLATE, _SECONDS_TO_ANSWER = 180, 5


class Input(Section):
    """The picture that a network is shown.

    Attributes:
        level: The height, in steps of ten SHARP pixels. Level 0 is the measured field.
        clip: The photosphere's field saturates at this many gauss. A higher level saturates
            where as large a share of it does.
        size: Pixels on a side.
    """

    field: Literal["vertical", "vector", "line-of-sight"] = "vertical"
    level: int = Field(2, ge=0, lt=LEVELS)
    clip: float = Field(500, gt=0, allow_inf_nan=False)
    size: int = Field(512, ge=16, le=1024)
    extrapolation: Extrapolation = Extrapolation()

    @model_validator(mode="before")
    @classmethod
    def _line_of_sight_is_at_the_surface(cls, keys: Any) -> Any:
        if isinstance(keys, dict) and keys.get("field") == "line-of-sight":
            return {"level": 0, **keys}
        return keys

    @model_validator(mode="after")
    def _can_be_extrapolated(self) -> Self:
        if self.field == "line-of-sight" and self.level:
            raise ValueError("the line-of-sight field is known only at level 0")
        if self.height > self.extrapolation.height:
            raise ValueError(
                f"level {self.level} is {self.height:.1f} Mm up; raise extrapolation.height"
            )
        return self

    @property
    def height(self) -> float:
        """In megametres."""
        return self.level * MEGAMETRES_PER_LEVEL

    @property
    def channels(self) -> int:
        return 3 if self.field == "vector" else 1

    @property
    def segments(self) -> tuple[Segment, ...]:
        if self.field == "line-of-sight":
            return (LINE_OF_SIGHT,)
        return VECTOR if self.level or self.field == "vector" else ("Br",)


class CnnManifest(Manifest):
    """The graph gives a score for each picture, and ``calibration`` the next day's probability.

    Attributes:
        limit: In gauss, where the field at the input's level saturates.
        view: The scale of the images that it learnt from, if they were not whole SHARPs.
        regions: How many it answers for in the daemon, from the riskiest down.
        simulated: Its training images were not the Sun's.
    """

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    method: Literal["cnn"]
    flare_class: ClassName = Field(alias="class")
    input: Input
    limit: float = Field(gt=0, allow_inf_nan=False)
    view: View | None = None
    max_longitude: float = Field(ge=0, le=90)
    regions: int = Field(10, ge=1)
    every: Interval | None = None
    simulated: bool = False
    graph: FileName
    calibration: Calibration

    def files(self) -> list[str]:
        return [self.graph]

    def card(self, version: str) -> ModelCard:
        need = ImageNeed(
            self.input.segments,
            regions=self.regions,
            max_longitude=self.max_longitude,
            seconds=_SECONDS_TO_EXTRAPOLATE if self.input.level else _SECONDS_TO_ANSWER,
        )
        return replace(super().card(version), images=need, every=self.every)
