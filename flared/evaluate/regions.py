"""Regions, on the samples that the literature uses: hourly, each with 12 nearly whole hours."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from flared.domain.arrivals import DELAYS
from flared.domain.sharp import CADENCE
from flared.domain.tables import SHARP
from flared.domain.targets import NEXT_DAY, Targets
from flared.domain.times import HOUR
from flared.evaluate.contenders import Contenders
from flared.evaluate.periods import FIRST_TESTED, Period
from flared.evaluate.results import BASELINES, Key
from flared.evaluate.trials import Run, Trial
from flared.snapshot.snapshot import Snapshot
from flared.train.training import covered_times
from flared.train.workshop import Workshop

TARGETS = Targets.of(["C1", "M1", "M5", "X1"], [NEXT_DAY])

_STEPS, _NEEDED = 60, 48


def by_partition(
    contenders: Contenders, workshop: Workshop, period: Period, *, pairs: bool
) -> Iterator[tuple[Key, Trial]]:
    """A forecast counts as a yes from the training period's base rate upwards."""
    store, folds = workshop.store, period.partitions(pairs=pairs)
    if not folds:
        return
    sparse = covered_times(store, FIRST_TESTED, period.end, 23 * HOUR, DELAYS[SHARP])
    earlier = Run(store, {}, sparse, TARGETS, whole_windows)
    sampled = earlier.samples["issued_at"].to_numpy()
    if not (folds := [it for it in folds if Period(it.start, it.end).holds(sampled).any()]):
        return
    trials = defaultdict(list)
    advance = workshop.progress(f"Testing regions{', in pairs' * pairs}", len(folds))
    for part, fold in enumerate(folds):
        times = covered_times(store, fold.start, fold.end, HOUR, DELAYS[SHARP])
        run = Run(store, contenders.models(fold) | BASELINES, times, TARGETS, whole_windows)
        labels = earlier.labels[fold.in_training(sampled), :, 0]
        for i, base_rate in enumerate(pd.DataFrame(labels).mean()):
            trials[f"≥{TARGETS.classes[i]}"].append(run.trial((i, 0), base_rate, part))
        advance(1)
    tested = str(Period(folds[0].start, folds[-1].end))
    for target, parts in trials.items():
        yield Key("pairs" if pairs else "regions", tested, target), Trial.joined(parts)


def whole_windows(snapshot: Snapshot) -> pd.DataFrame:
    present = np.isfinite(snapshot.sharp(["USFLUX"], _STEPS)[:, 0]).sum(axis=1)
    return snapshot.regions[(present >= _NEEDED) & (snapshot.sharp_age() < DELAYS[SHARP] + CADENCE)]
