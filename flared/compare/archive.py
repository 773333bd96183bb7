"""Partitions cut from the store, at SWAN-SF's dates."""

from itertools import pairwise

import numpy as np
import pandas as pd

from flared.compare.partitions import Instances, Request
from flared.domain.arrays import Ints
from flared.domain.arrivals import DELAYS
from flared.domain.progress import Advance
from flared.domain.tables import SHARP
from flared.domain.targets import NEXT_DAY, Targets
from flared.domain.times import HOUR
from flared.evaluate.periods import PARTITION_EDGES
from flared.evaluate.regions import whole_windows
from flared.forecast.batches import snapshots
from flared.store.observations import ObservationStore
from flared.train.training import covered_times
from flared.train.workshop import Workshop
from flared.verify.outcomes import Outcomes


def archive_partitions(workshop: Workshop, request: Request) -> dict[int, Instances]:
    """The hourly samples of ``flared evaluate``. A share is drawn by the hour."""
    every = covered_times(workshop.store, request.start, request.end, HOUR, DELAYS[SHARP])
    every = every[every + NEXT_DAY.end <= request.end]
    chosen = {}
    for number, (start, end) in enumerate(pairwise(PARTITION_EDGES), 1):
        times = every[(start <= every) & (every < end)]
        if len(times := times[request.drawn(len(times), number)]):
            chosen[number] = times
    advance = workshop.progress("Reading SHARP windows", sum(map(len, chosen.values())))
    return {number: _read(workshop.store, it, request, advance) for number, it in chosen.items()}


def _read(store: ObservationStore, times: Ints, request: Request, advance: Advance) -> Instances:
    windows, found = [], []
    for snapshot in snapshots(store, times, advance):
        found.append(whole_windows(snapshot))
        windows.append(snapshot.sharp(request.keywords, request.steps)[found[-1].index])
    samples = pd.concat(found, ignore_index=True)
    outcomes = Outcomes(store, int(times[0]), int(times[-1]) + NEXT_DAY.end)
    labels = outcomes.labels(samples, Targets.of([request.flare_class], [NEXT_DAY]))[:, 0, 0]
    return Instances(
        request.keywords,
        np.concatenate(windows),
        samples["issued_at"].to_numpy(),
        outcomes.peak_flux(samples, NEXT_DAY),
        labels == 1,
    ).take(np.isfinite(labels))
