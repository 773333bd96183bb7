"""A snapshot of nothing but one region's frames, as a user has given them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from flared.domain.arrays import Ints
from flared.domain.forecasts import SAMPLE_COLUMNS
from flared.domain.history import History
from flared.domain.magnetograms import Frames, ImageNeed
from flared.snapshot.snapshot import Snapshot


class GivenFrames(Snapshot):
    def __init__(self, history: History, issued_at: int, frames: Frames) -> None:
        super().__init__(history, [issued_at])
        self._frames = frames

    def __reduce__(self) -> tuple[object, ...]:
        return GivenFrames, (self._history, int(self.issue_times[0]), self._frames)

    @cached_property
    def regions(self) -> pd.DataFrame:
        newest = self._frames[-1]
        assert newest
        own = {"issued_at": self.issue_times, "scope": "region", "nrt": int(newest.nrt)}
        described = {it: getattr(newest, it) for it in SAMPLE_COLUMNS if it not in own}
        return pd.DataFrame(own | described)[list(SAMPLE_COLUMNS)].round(1)

    @cached_property
    def region_issues(self) -> Ints:
        return np.zeros(1, np.int64)

    def sequences(self, need: ImageNeed) -> Iterator[tuple[int, Frames]]:
        yield 0, self._frames
