"""The fields that flared reads from each of SWPC's files. Others are ignored.

A field without a default must be present, though it may be null: its absence means a new format.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from flared.domain.errors import DataError
from flared.domain.targets import FlareClass
from flared.domain.times import parse_time
from flared.sources.parsed import check_shape, read_json


def _from_text(parse: Callable[[str], Any]) -> BeforeValidator:
    return BeforeValidator(lambda value: parse(str(value)))


_OR_UNKNOWN = BeforeValidator(lambda value: None if value in ("", "Unk") else value)

Time = Annotated[int, Field(gt=0), _from_text(parse_time)]
MaybeTime = Annotated[Time | None, _OR_UNKNOWN]
Flux = Annotated[float, Field(lt=1)]
ClassFlux = Annotated[float, _from_text(lambda text: FlareClass.parse(text).flux)]
Percent = Annotated[float, Field(ge=0, le=100)]
Degrees = Annotated[float, Field(ge=-360, le=360)]
Size = Annotated[float, Field(ge=0, allow_inf_nan=False)]
RegionNumber = Annotated[int, Field(ge=0, lt=100_000)]


class FluxRow(BaseModel):
    time_tag: Time
    satellite: Annotated[int, Field(ge=0, lt=1000)]
    flux: Flux | None
    energy: Literal["0.05-0.4nm", "0.1-0.8nm"]


class FlareRow(BaseModel):
    time_tag: MaybeTime = None
    begin_time: MaybeTime
    max_time: MaybeTime
    end_time: MaybeTime = None
    max_class: Annotated[ClassFlux | None, _OR_UNKNOWN]
    max_xrlong: Annotated[Flux | None, _OR_UNKNOWN] = None


class EventRow(BaseModel):
    type: str
    begin_datetime: MaybeTime = None
    max_datetime: MaybeTime
    region: Annotated[RegionNumber | None, _OR_UNKNOWN]


class RegionRow(BaseModel):
    observed_date: Time
    region: RegionNumber
    latitude: Degrees | None
    longitude: Degrees | None
    area: Size | None
    carrington_longitude: Degrees | None = None
    extent: Size | None = None
    number_spots: Size | None = None
    spot_class: Annotated[str, Field(max_length=8)] | None = None
    mag_class: Annotated[str, Field(max_length=8)] | None = None
    c_flare_probability: Percent | None = None
    m_flare_probability: Percent | None = None
    x_flare_probability: Percent | None = None


class ProbabilityRow(BaseModel):
    date: Time
    c_class_1_day: Percent | None = None
    c_class_2_day: Percent | None = None
    c_class_3_day: Percent | None = None
    m_class_1_day: Percent | None
    m_class_2_day: Percent | None
    m_class_3_day: Percent | None
    x_class_1_day: Percent | None
    x_class_2_day: Percent | None
    x_class_3_day: Percent | None


Row = TypeVar("Row", bound=BaseModel)


def read_rows(body: bytes, kind: type[Row]) -> tuple[list[Row], int]:
    """The rows that can be read, and how many cannot."""
    # A file caught while it is being rewritten may be padded with NULs.
    items = read_json(body.rstrip(b"\0 \r\n"))
    if not isinstance(items, list):
        raise DataError("the format has changed: the answer is not an array")
    rows, problems = [], []
    for item in items:
        try:
            rows.append(kind.model_validate(item))
        except ValidationError as error:
            first = error.errors(include_url=False)[0]
            problems.append(": ".join(map(str, [*first["loc"], first["msg"]])))
    check_shape(len(items), problems)
    return rows, len(problems)
