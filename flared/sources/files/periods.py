"""Tables of the periods in which the flare list is said to be complete."""

import math

from flared.domain.scale import true_flux
from flared.domain.tables import Coverage
from flared.sources.files.contents import Contents
from flared.sources.files.sheet import Sheet

MAX_PERIODS = 10_000


def read_coverage(sheet: Sheet, contents: Contents) -> None:
    if len(sheet.frame) > MAX_PERIODS:
        raise ValueError(f"it is over the limit of {MAX_PERIODS:,} periods; join those that touch")
    start, end, floor = sheet.times("start"), sheet.times("end"), sheet.numbers("min_flux")
    sheet.check("start", start.isna(), "every period needs a start")
    sheet.check("end", ~(start < end), "a period must end after it starts")
    sheet.check("min_flux", ~floor.between(0, 1, "neither"), "write it in W/m²: C1 is 1e-6")
    periods = zip(start, end, true_flux(floor), sheet.times("received_at"), strict=True)
    contents.coverage = [
        Coverage(int(first), int(last), float(flux), None if math.isnan(arrival) else int(arrival))
        for first, last, flux, arrival in periods
    ]
