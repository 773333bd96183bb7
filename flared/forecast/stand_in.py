"""Where the built-in model answers for an official one that failed or declined."""

from dataclasses import replace

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Mask
from flared.domain.forecasts import Forecasts
from flared.domain.targets import Targets

_KEY = ["issued_at", "scope", "nrt", "harp", "noaa"]


def marked(spare: Forecasts, own: Forecasts | None, official: str) -> Forecasts:
    """The built-in model's own answers, with a last driver that says where they stand in."""
    gaps = ~np.isnan(spare.probability)
    if own:
        gaps &= np.isnan(_aligned(own, spare.samples))
    drivers = [
        (*it, f"stands in for {official}{_where(gap, spare.targets)}") if gap.any() else it
        for it, gap in zip(spare.samples["drivers"], gaps, strict=True)
    ]
    column = pd.Series(drivers, spare.samples.index, object)
    return replace(spare, samples=spare.samples.assign(drivers=column))


def completed(own: Forecasts, spare: Forecasts) -> Forecasts:
    """The official forecast as people read it, for display only: it is never stored or scored."""
    samples = pd.concat([own.samples, spare.samples]).drop_duplicates(_KEY)
    samples = samples.sort_values("scope", kind="stable", ignore_index=True)
    answered, spared = _aligned(own, samples), _aligned(spare, samples)
    gaps = np.isnan(answered) & ~np.isnan(spared)
    drivers = [
        (*it, f"{spare.model} answers{_where(gap, own.targets)}") if gap.any() and has_own else it
        for it, gap, has_own in zip(
            samples["drivers"],
            gaps,
            np.count_nonzero(~np.isnan(answered), axis=(1, 2)),
            strict=True,
        )
    ]
    samples["drivers"] = pd.Series(drivers, samples.index, object)
    return replace(own, samples=samples, probability=np.where(gaps, spared, answered))


def _aligned(forecasts: Forecasts, samples: pd.DataFrame) -> Floats:
    """The probabilities for some samples, with NaN for those that were not answered."""
    rows = {key: row for row, key in enumerate(forecasts.samples[_KEY].itertuples(index=False))}
    padded = np.concatenate([forecasts.probability, np.full((1, *forecasts.targets.shape), np.nan)])
    return padded[[rows.get(key, -1) for key in samples[_KEY].itertuples(index=False)]]


def _where(gap: Mask, targets: Targets) -> str:
    """As `` on M5 X1 in 0h-24h, and every class in 24h-48h 48h-72h``; nothing if it is all."""
    windows: dict[str, list[str]] = {}
    for window, column in zip(targets.windows, gap.T, strict=True):
        classes = [str(it) for it, is_gap in zip(targets.classes, column, strict=True) if is_gap]
        if classes:
            windows.setdefault("every class" if column.all() else " ".join(classes), []).append(
                str(window)
            )
    parts = [f"{classes} in {' '.join(names)}" for classes, names in windows.items()]
    return "" if gap.all() else f" on {', and '.join(parts)}"
