"""Many issue times, a batch at a time, so that memory stays bounded."""

from collections.abc import Iterator

import numpy as np

from flared.domain.arrays import Ints
from flared.domain.progress import Advance
from flared.domain.times import DAY
from flared.snapshot.snapshot import Snapshot
from flared.store.observations import ObservationStore

_MAX_TIMES = 1024
_MAX_SPAN = 120 * DAY


def batches(times: Ints) -> Iterator[Ints]:
    while len(times):
        count = min(_MAX_TIMES, int(np.searchsorted(times, times[0] + _MAX_SPAN)))
        yield times[:count]
        times = times[count:]


def snapshots(
    store: ObservationStore, times: Ints, advance: Advance = lambda done: None
) -> Iterator[Snapshot]:
    for batch in batches(times):
        yield Snapshot(store.history(int(batch[0]), int(batch[-1])), batch)
        advance(len(batch))
