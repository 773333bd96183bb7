"""The faults of live feeds, put into clean history, to train and test with."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from flared.domain.history import History
from flared.domain.sharp import CADENCE, JSOC_KEYWORDS
from flared.domain.times import DAY, HOUR

Fault = Callable[[History, np.random.Generator], History]


def late_regions(history: History, random: np.random.Generator) -> History:
    """Flares get their region from an hour to three days after their peak, and one in five never."""
    numbers = history.flare_regions
    delay = np.exp(random.uniform(np.log(HOUR), np.log(3 * DAY), len(numbers))).astype(np.int64)
    late = numbers.assign(received_at=np.maximum(numbers["received_at"], numbers["time"] + delay))
    return replace(history, flare_regions=late[random.random(len(late)) > 0.2])


def no_regions(history: History, random: np.random.Generator) -> History:
    """No flare gets a region."""
    return replace(history, flare_regions=history.flare_regions.iloc[:0])


def patchy_sharp(history: History, random: np.random.Generator) -> History:
    """A tenth of slots and of whole days go missing, and one keyword on a fifth of days."""
    sharp = history.sharp.copy()

    def draws(period: int) -> np.ndarray:
        distinct, index = np.unique(sharp["time"] // period, return_inverse=True)
        return random.random(len(distinct))[index]

    lost_keyword = (draws(DAY) * 5 * len(JSOC_KEYWORDS)).astype(int)
    for place, keyword in enumerate(JSOC_KEYWORDS):
        sharp[keyword] = sharp[keyword].where(lost_keyword != place)
    return replace(history, sharp=sharp[(draws(CADENCE) > 0.1) & (draws(DAY) > 0.1)])


def merged_patches(history: History, random: np.random.Generator) -> History:
    """Half of the patches start afresh under a new number every three days, as after a merge."""
    sharp = history.sharp
    era = (sharp["time"] // (3 * DAY) % 8 + 1) * (sharp["harp"] % 2)
    return replace(history, sharp=sharp.assign(harp=sharp["harp"] + 100_000 * era))


def no_sharp(history: History, random: np.random.Generator) -> History:
    """JSOC is down."""
    return replace(history, sharp=history.sharp.iloc[:0])


def no_summaries(history: History, random: np.random.Generator) -> History:
    """There are no region summaries."""
    return replace(history, regions=history.regions.iloc[:0])


def no_flares(history: History, random: np.random.Generator) -> History:
    """The flare list is unknown."""
    return replace(history, flares=history.flares.iloc[:0], coverage=history.coverage.iloc[:0])


def with_faults(history: History, faults: Iterable[Fault], random: np.random.Generator) -> History:
    for fault in faults:
        history = fault(history, random)
    return history


def new_install(history: History, started: int) -> History:
    """What a daemon would know if it had started then, with the feeds' week of flares."""
    since = started - 7 * DAY

    def lately(records: pd.DataFrame) -> pd.DataFrame:
        return records[records["time"] >= since]

    coverage = history.coverage[history.coverage["end"] > since]
    return replace(
        history,
        flares=lately(history.flares),
        flare_regions=lately(history.flare_regions),
        coverage=coverage.assign(start=np.maximum(coverage["start"], since)),
    )
