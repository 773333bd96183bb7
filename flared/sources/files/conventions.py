"""What a user can say about files that do not say it themselves."""

from dataclasses import dataclass
from typing import Literal

Scale = Literal["true", "swpc_scaled"]
TimeScale = Literal["tai", "utc"]
Series = Literal["definitive", "nrt"]
DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class Conventions:
    """None of them overrides what a file states.

    Attributes:
        scale: Of fluxes and classes from GOES 8–15, or from before 2020.
        time_scale: Of SHARP records.
        series: Of SHARP records.
        dates: How to read 03/04/2014.
        decimal: How to read 1,234.
    """

    scale: Scale | None = None
    time_scale: TimeScale | None = None
    series: Series | None = None
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None


UNSTATED = Conventions()
