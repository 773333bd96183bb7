"""Running a recipe's samplers in turn."""

from collections.abc import Sequence

import numpy as np

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.plugin.steps import Sampled, Sampler


def resample(
    samplers: Sequence[Sampler], windows: Floats, labels: Mask, peak_flux: Floats, seed: int
) -> Sampled:
    """Each sampler sees what the last one kept or made up.

    The result's rows index ``windows``. Its ``synthetic`` windows are None if there are none, and
    otherwise still need the recipe's representation. A class may have been emptied.
    """
    real = len(windows)
    rows: Ints = np.arange(real)
    for sampler in samplers:
        sampled = sampler.sample(windows, labels, peak_flux, seed)
        _check(sampled, windows, type(sampler).__name__)
        kept = sampled.rows
        rows, windows, labels, peak_flux = rows[kept], windows[kept], labels[kept], peak_flux[kept]
        if sampled.synthetic is not None:
            count = len(sampled.synthetic)
            rows = np.append(rows, np.full(count, real))
            windows = np.concatenate([windows, sampled.synthetic], dtype=windows.dtype)
            labels = np.append(labels, np.ones(count, bool))
            peak_flux = np.append(peak_flux, np.full(count, np.nan))
    made_up = rows == real
    return Sampled(rows[~made_up], windows[made_up] if made_up.any() else None)


def _check(sampled: Sampled, windows: Floats, name: str) -> None:
    rows = np.asarray(sampled.rows)
    if rows.dtype.kind not in "iu" or rows.ndim != 1 or ((rows < 0) | (rows >= len(windows))).any():
        raise ModelError(f"{name} must give its rows as integers from 0 to {len(windows) - 1}")
    if sampled.synthetic is not None and sampled.synthetic.shape[1:] != windows.shape[1:]:
        raise ModelError(f"{name} must make windows shaped {windows.shape[1:]}, like the real ones")
