"""One flare is one flare, whichever satellite, feed or file reports it."""

from bisect import bisect_left, insort
from collections.abc import Iterable

import pandas as pd

from flared.domain.times import MINUTE

PEAK_TOLERANCE = 2 * MINUTE

# A peak may be listed a little after the end; further out, its date or hour is mistyped.
_PEAK_SLACK = 30 * MINUTE


def identify(peaks: Iterable[int], known: Iterable[int]) -> list[int]:
    """For each reported peak, the time of the flare that it belongs to: a known one, or its own."""
    flares, reported = sorted(set(known)), list(peaks)

    def nearest(peak: int) -> tuple[int, int]:
        place = bisect_left(flares, peak)
        neighbours = [(abs(time - peak), time) for time in flares[max(place - 1, 0) : place + 1]]
        return min(neighbours, default=(PEAK_TOLERANCE + 1, peak))

    for peak in reported:
        if nearest(peak)[0] > PEAK_TOLERANCE:
            insort(flares, peak)
    # Only now, so that the same reports get the same answer once these flares are known.
    return [nearest(peak)[1] for peak in reported]


def plausible_peaks(
    start: "pd.Series[float]", peak: "pd.Series[float]", end: "pd.Series[float]"
) -> "pd.Series[float]":
    """The listed peaks, with the middle of the flare for a missing or impossible one."""
    misplaced = peak.isna() | (peak < start) | ((peak > end + _PEAK_SLACK) & (end >= start))
    middle = (start + end.where(end >= start, start)) // (2 * MINUTE) * MINUTE
    return middle.where(misplaced).fillna(peak)
