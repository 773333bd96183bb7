"""The faults of live feeds, put into clean history, to train and test with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from flared.domain.arrays import Floats, Ints
from flared.domain.history import History
from flared.domain.sharp import CADENCE, JSOC_KEYWORDS
from flared.domain.times import DAY, HOUR
from flared.snapshot.indexes import within
from flared.snapshot.snapshot import Snapshot

Fault = Callable[[History, np.random.Generator], History]


def late_regions(history: History, random: np.random.Generator) -> History:
    """Flares get their region an hour to three days after their peak, and one in five never."""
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


def flare_outages(history: History, random: np.random.Generator) -> History:
    """Every ten days, the flare list is lost for anything from two hours to four days."""
    period = 10 * DAY
    pieces = [
        {
            **row,
            "start": max(row["start"], int(start + lost)),
            "end": min(row["end"], start + period),
        }
        for row in history.coverage.to_dict("records")
        for start in range(row["start"] // period * period, row["end"], period)
        for lost in [np.exp(random.uniform(np.log(2 * HOUR), np.log(4 * DAY)))]
    ]
    coverage = pd.DataFrame(pieces, columns=history.coverage.columns).astype(
        history.coverage.dtypes
    )
    coverage = coverage[coverage["start"] < coverage["end"]]
    listed = within(history.flares["time"].to_numpy(), *coverage[["start", "end"]].to_numpy().T)[1]
    return replace(history, flares=history.flares.iloc[np.unique(listed)], coverage=coverage)


class NewInstall(Snapshot):
    """At each issue time, what a daemon that had just started would know: a week of flares."""

    def flares(self, max_age: int) -> pd.DataFrame:
        return super().flares(min(max_age, 7 * DAY))

    def region_flares(self, max_age: int) -> pd.DataFrame:
        return super().region_flares(min(max_age, 7 * DAY))

    def flare_coverage(self, ages: ArrayLike) -> Floats:
        return super().flare_coverage(np.minimum(ages, 7 * DAY))


@dataclass(frozen=True)
class Condition:
    """A way in which live data fall short of the archive."""

    faults: Sequence[Fault] = ()
    new_install: bool = False

    def snapshot(self, history: History, times: Ints, seed: int = 0) -> Snapshot:
        random = np.random.default_rng([seed, times[0]])
        for fault in self.faults:
            history = fault(history, random)
        return (NewInstall if self.new_install else Snapshot)(history, times)
