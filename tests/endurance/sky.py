"""The simulated Sun, with a large flare at each chosen moment."""

import numpy as np
import pandas as pd

from flared.demo.sun import SimulatedSun
from flared.domain.tables import FLARES, FLUX, TABLES
from flared.domain.times import DAY, MINUTE
from tests.support.upstream import sky_of

STAGED_FLUX = 2e-4
_RISE = 11 * MINUTE


def staged_sky(start, end, seed, peaks):
    """Drawn once, so that serving it costs little."""
    sun = SimulatedSun(start, seed)
    frames = {table: sun(table, start - 31 * DAY, end + DAY) for table in TABLES}
    peaks = np.array(peaks)
    phase = (frames[FLUX][["time"]].to_numpy() - peaks) / _RISE
    shape = np.where(phase < 0, np.exp(-7 * phase**2), 0.5 ** np.abs(phase)).max(axis=1)
    frames[FLUX] = frames[FLUX].assign(long=np.maximum(frames[FLUX]["long"], STAGED_FLUX * shape))
    times = {"time": peaks, "start": peaks - _RISE, "peak": peaks, "end": peaks + _RISE}
    staged = pd.DataFrame({**times, "flux": STAGED_FLUX})
    frames[FLARES] = pd.concat([frames[FLARES], staged], ignore_index=True)
    return sky_of(frames)


def write_quiet_years(folder, end, years):
    """An archive of made-up flux, to give an import much to do."""
    times = pd.date_range(end=pd.Timestamp(end, unit="s"), periods=years * 525_600, freq="min")
    (folder / "xrs").mkdir(parents=True)
    rows = pd.DataFrame({"time": times, "xrsb": 5e-7, "scale": "true"})
    rows.to_parquet(folder / "xrs" / "simulated.parquet")
    return folder
