"""Finding flares in one-minute flux.

Each minute is judged from those before it, so the outcome does not depend on when one polls.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from flared.domain.alerts import LEVELS
from flared.domain.targets import FlareClass
from flared.domain.times import HOUR, MINUTE

# A flare is a rise by one of these factors within that many samples.
RISES = ((1.4, 15), (2.0, 60))
# A lesser rise counts too, if it lifts the flux over M5 or X1 while no flare is under way.
_RISE_OVER_A_LEVEL = 1.2
# Flux from before a gap or from another satellite is less comparable, by this factor.
_BREAK_FACTOR = 2.0
_GAP = 10 * MINUTE
# After a longer gap, nothing before it is a guide.
LONGEST_GAP = 3 * HOUR
# The peak is past once the flux has lost this share of its rise.
_PAST_PEAK = 0.1
# Flux that stays up this long after its peak is the new background.
_LONGEST_DECAY = 6 * HOUR
_MEMORY = 120

Ending = Literal["decayed", "overtaken", "settled", "unseen"]


class Sample(NamedTuple):
    time: int
    flux: float
    satellite: int = 0


@dataclass
class Flare:
    """A flare as far as it has been seen.

    Attributes:
        start: The low point from which it rose, whose flux is the background.
        peak: The highest sample so far, which is past once ``peaked``.
        understated: There is a gap beside the peak, which may hide a higher one.
        crossings: The first sample of the flare at or above each level.
    """

    start: Sample
    peak: Sample
    crossings: dict[FlareClass, Sample] = field(default_factory=dict)
    peaked: bool = False
    understated: bool = False
    end: int | None = None
    ending: Ending | None = None


def find_flares(samples: Iterable[Sample]) -> list[Flare]:
    """The flares of C1 or more, from measured minutes in order. The last may be unfinished."""
    flares: list[Flare] = []
    past: deque[Sample] = deque(maxlen=_MEMORY)
    for sample in _believable(samples):
        flare = flares[-1] if flares and flares[-1].end is None else None
        if past and sample.time - past[-1].time > LONGEST_GAP:
            if flare:
                flare.end, flare.ending, flare = past[-1].time, "unseen", None
            past.clear()
        last_peak = flares[-1].peak.time if flares else 0
        start = None
        if flare is None or flare.peaked:
            start = _risen_from(sample, past, last_peak, RISES)
        if flare is None and start is None:
            start = _crossed_from(sample, past, last_peak)
        if start:
            if flare:
                flare.end, flare.ending = start.time, "overtaken"
            flares.append(flare := Flare(start, sample))
        if flare:
            _follow(flare, sample, past[-1])
        past.append(sample)
    return flares


def _follow(flare: Flare, sample: Sample, previous: Sample) -> None:
    for level in LEVELS:
        if sample.flux >= level.flux:
            flare.crossings.setdefault(level, sample)
    if sample.flux > flare.peak.flux:
        flare.peak, flare.peaked, flare.understated = sample, False, False
    after_gap = sample.time - previous.time > _GAP
    flare.understated |= after_gap and flare.peak in (sample, previous)
    lost = (flare.peak.flux - sample.flux) / (flare.peak.flux - flare.start.flux)
    flare.peaked |= lost >= _PAST_PEAK
    # SWPC's definition: halfway from the peak to the background.
    if lost >= 0.5:
        flare.end = sample.time
        flare.ending = "unseen" if after_gap else "decayed"
    elif sample.time - flare.peak.time > _LONGEST_DECAY:
        flare.end, flare.ending, flare.peaked = sample.time, "settled", True


def _crossed_from(sample: Sample, past: deque[Sample], last_peak: int) -> Sample | None:
    """The low point from which the flux has crept over a level that blacks out radio."""
    levels = [it.flux for it in LEVELS[1:] if it.flux <= sample.flux]
    if not levels:
        return None
    start = _risen_from(sample, past, last_peak, [(_RISE_OVER_A_LEVEL, _MEMORY)])
    return start if start and start.flux < levels[-1] else None


def _risen_from(
    sample: Sample, past: deque[Sample], last_peak: int, rises: Sequence[tuple[float, int]]
) -> Sample | None:
    """The low point, since the last flare's peak, from which this sample is a flare's rise."""
    if sample.flux < LEVELS[0].flux:
        return None
    later, broken, start = sample, False, None
    for age, earlier in enumerate(reversed(past), start=1):
        needed = next((factor for factor, reach in rises if age <= reach), None)
        if needed is None or earlier.time <= last_peak:
            break
        broken |= later.time - earlier.time > _GAP
        if broken or earlier.satellite != sample.satellite:
            needed *= _BREAK_FACTOR
        if sample.flux >= needed * earlier.flux and (not start or earlier.flux < start.flux):
            start = earlier
        later = earlier
    if start is None:
        return None
    # Coming back up from a dip, as at the edge of an eclipse, is no flare.
    usual = sorted(it.flux for it in past)[len(past) // 10]
    return start if sample.flux >= rises[0][0] * usual else None


def _believable(samples: Iterable[Sample]) -> Iterator[Sample]:
    """Without one-minute spikes and dips. Only a jump out of nowhere waits for the next minute."""
    last: Sample | None = None
    doubted: Sample | None = None
    trend = 1.0
    for sample in samples:
        if last and doubted:
            if (sample.flux - last.flux) / (doubted.flux - last.flux) >= 0.25:
                last, trend = doubted, doubted.flux / last.flux
                yield doubted
            doubted = None
        change = sample.flux / last.flux if last else 1.0
        if 0.7 <= change <= min(1.1 * max(trend, 1.0) ** 4, 10.0):
            last, trend = sample, change
            yield sample
        else:
            doubted = sample
