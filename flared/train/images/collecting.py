"""A labelled set of images, from JSOC and the store's record of regions and flares."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from time import sleep
from typing import Any

import numpy as np
import pandas as pd

from flared.config.sources import JsocSettings
from flared.domain.arrays import Ints
from flared.domain.errors import DataError
from flared.domain.magnetograms import ImageNeed
from flared.domain.progress import Progress
from flared.domain.targets import NEXT_DAY, FlareClass, Targets
from flared.forecast.batches import snapshots
from flared.snapshot.images import in_step
from flared.snapshot.sharp import patch_ids
from flared.sources.errors import FeedError
from flared.sources.jsoc.segments import PatchImages, UnusableImageError
from flared.sources.pacing import Pacer, Sleep
from flared.store.images import ImageStore
from flared.store.observations import ObservationStore
from flared.train.images.sets import SAMPLES
from flared.verify.outcomes import Outcomes

_WEAKEST = Targets.of([FlareClass.parse("C1")], [NEXT_DAY])


def planned(store: ObservationStore, times: Ints, need: ImageNeed) -> pd.DataFrame:
    """The samples that a live model would have been asked about, and whose outcomes are known.

    They have the columns of ``ImageSet.samples``, and ``frames``, the times of their images.
    """
    samples = pd.DataFrame(_samples(store, times, need))
    if samples.empty:
        raise DataError(
            "the store has no SHARP records of regions in view in that period; "
            "get them with `flared backfill` or `flared import`"
        )
    outcomes = Outcomes(store, int(times[0]), int(times[-1]) + NEXT_DAY.end)
    samples = samples.assign(
        region=patch_ids(samples["nrt"].to_numpy(), samples["harp"].to_numpy()),
        peak_flux=outcomes.peak_flux(samples, NEXT_DAY),
    )[np.isfinite(outcomes.labels(samples, _WEAKEST)[:, 0, 0])]
    if samples.empty:
        raise DataError(
            "the store has no complete flare list for that period, so nothing can be labelled; "
            "get one with `flared backfill` or `flared import`"
        )
    return samples


def collect(
    samples: pd.DataFrame,
    need: ImageNeed,
    folder: Path,
    settings: JsocSettings,
    progress: Progress,
    say: Callable[[str], object],
    sleep: Sleep = sleep,
) -> Counter[str]:
    """Fetch what the folder lacks, and count the files. Whatever stops it, the set stays usable."""
    images, files, whole = ImageStore(folder), Counter[str](), list[int]()
    advance = progress("Collecting images", len(samples))

    def has_frame(patch: PatchImages, time: int) -> bool:
        for key in patch.keys(time):
            # A set is read as of each sample's issue time, which its images all precede.
            if images.path(key, time).exists():
                files["held already"] += 1
                continue
            try:
                images.add(key, patch.image(key), time)
            except UnusableImageError as error:
                say(f"skipped: {error}")
                files["skipped"] += 1
                return False
            files["fetched"] += 1
        return True

    def fetch(row: int) -> None:
        sample = samples.iloc[row]
        times = sample["frames"]
        patch = PatchImages(settings, bool(sample["nrt"]), sample["harp"], times, need.segments)
        if has_frame(patch, times[-1]):
            for time in times[:-1]:
                has_frame(patch, time)
            whole.append(row)

    pacer = Pacer(fetch, sleep)
    try:
        for row in range(len(samples)):
            try:
                pacer.read(row)
            except FeedError as error:
                if pacer.has_given_up:
                    raise
                say(f"skipped: {error}")
                files["skipped"] += 1
            advance(1)
    finally:
        if whole:
            _add_samples(folder / SAMPLES, samples.iloc[whole].drop(columns="frames"))
    return files


def _samples(store: ObservationStore, times: Ints, need: ImageNeed) -> Iterator[dict[Any, Any]]:
    for snapshot in snapshots(store, times):
        regions = snapshot.regions.to_dict("records")
        for region, known in snapshot.image_times(need):
            frames = list(filter(None, in_step(known, need)))
            yield regions[region] | {"time": frames[-1], "frames": frames}


def _add_samples(path: Path, samples: pd.DataFrame) -> None:
    earlier = [pd.read_parquet(path)] if path.exists() else []
    every = pd.concat([*earlier, samples]).drop_duplicates(["region", "time"], keep="last")
    every.to_parquet(partial := path.with_suffix(".partial"), index=False)
    partial.replace(path)
