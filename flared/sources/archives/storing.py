"""Adding a day of history to the store, without revising anything that is there.

What the daemon received is finer than the archives' copy: a flare's flux and not its truncated
class, and a summary's probabilities.
"""

from collections import Counter

import numpy as np
import pandas as pd

from flared.domain.arrays import Mask
from flared.domain.flare_identity import PEAK_TOLERANCE, identify
from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, SHARP, Records
from flared.sources.archives.catalogue import Archive
from flared.sources.archives.report import Report
from flared.store.completion import by_key
from flared.store.observations import ObservationStore
from flared.store.state import State


def store_day(state: State, archive: Archive, report: Report, *, complete: bool) -> Counter[str]:
    """All or nothing. Returns how many records were new to each table."""
    store, added = state.observations, Counter[str]()
    with state.database.writing(bulk=True):
        for records in report.records:
            if len(records.rows):
                is_held = _is_held(records, store)
                new = Records(records.table, records.rows[~is_held])
                added[records.table.name] += store.load(new).stored
                if records.table is SHARP and is_held.any():
                    store.load(_lacking(records.rows[is_held], store))
        if complete:
            state.backfills.mark_complete(archive.table, report.day, nrt=archive.nrt)
            if report.coverage:
                store.load_coverage(report.coverage)
                store.join_coverage()
    return added


def _is_held(records: Records, store: ObservationStore) -> Mask:
    table, rows = records.table, records.rows
    first, last = int(rows["time"].min()), int(rows["time"].max())
    held = store.current(table, first - PEAK_TOLERANCE, last + PEAK_TOLERANCE)
    if table in (FLARES, FLARE_REGIONS):
        is_same_flare = np.isin(identify(rows["time"], held["time"]), held["time"])
        return is_same_flare | _is_listed(rows, store) if table is FLARES else is_same_flare
    # A second satellite's minute would displace the one that forecasts have used.
    key = ["time"] if table is FLUX else list(table.key)
    return pd.MultiIndex.from_frame(rows[key]).isin(pd.MultiIndex.from_frame(held[key]))


def _lacking(rows: pd.DataFrame, store: ObservationStore) -> Records:
    """The values that imported records have none of, such as SWAN-SF's positions and regions."""
    held = store.current(SHARP, int(rows["time"].min()), int(rows["time"].max()))
    imported, given = by_key(SHARP, held[held["assumed"]]), by_key(SHARP, rows)
    given = given[given.index.isin(imported.index)]
    return Records(SHARP, given.where(imported.reindex(given.index).isna()).reset_index())


def _is_listed(flares: pd.DataFrame, store: ObservationStore) -> Mask:
    """Where a list is complete already, it has the flare, though perhaps with another peak."""
    began = flares["start"].fillna(flares["peak"]).to_numpy()[:, None]
    periods = store.coverage(int(began.min()))
    start, end, min_flux = (periods[it].to_numpy() for it in ("start", "end", "min_flux"))
    is_strong_enough = flares["flux"].to_numpy()[:, None] >= min_flux
    return np.asarray(((start <= began) & (began < end) & is_strong_enough).any(axis=1))
