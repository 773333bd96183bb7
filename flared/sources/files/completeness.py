"""Which periods an import may record as having a complete flare list."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.errors import DataError
from flared.domain.tables import FLARES, Coverage
from flared.domain.targets import FlareClass
from flared.domain.times import DAY
from flared.sources.files.contents import Contents
from flared.sources.files.layouts import COVERAGE
from flared.store.observations import ObservationStore

# Most flares lie within a factor of five of a list's floor, even in a week of high background.
_TOO_FAR_ABOVE = 5
_LOWEST_TRUSTED_FLOOR = FlareClass.parse("C1").flux
_FEWEST_FLARES = 5
_SHORTEST_SPAN = 7 * DAY

_AFTER_A_BAD_FILE = "left out, as a file that was skipped may hold their flares"
_UNCOVERED = (
    "outside every period known to be complete, and so not used: if the list is complete, "
    "import a table of its start, end and min_flux"
)


def proven_periods(files: Sequence[Contents], store: ObservationStore) -> list[Coverage]:
    """What tables of coverage claim and the flares bear out, and the days of whole reports."""
    claimed = []
    for file in (it for it in files if it.kind == COVERAGE.kind):
        if any(it.is_bad for it in files):
            file.note(len(file.coverage), _AFTER_A_BAD_FILE)
        elif file.coverage:
            _refuse_a_list_of_big_flares(file.path, file.coverage, files, store)
            claimed += file.coverage
    reports = [it for it in files if it.coverage and it.kind != COVERAGE.kind]
    if days := list(dict.fromkeys(day for it in reports for day in it.coverage)):
        _refuse_a_list_of_big_flares(reports[0].path, days, files, store)
    return claimed + days


def note_uncovered(files: Sequence[Contents], store: ObservationStore) -> None:
    periods = store.coverage()
    for file in files:
        for records in (it for it in file.records if it.table is FLARES):
            file.note((~_inside(records.rows["peak"].to_numpy(), periods)).sum(), _UNCOVERED)


def _refuse_a_list_of_big_flares(
    origin: Path, claim: list[Coverage], files: Sequence[Contents], store: ObservationStore
) -> None:
    claimed = pd.DataFrame(claim)
    held = store.read(FLARES, int(claimed["start"].min()), int(claimed["end"].max()))
    given = [it.rows for file in files for it in file.records if it.table is FLARES]
    flares = pd.concat([it[["peak", "flux"]] for it in (held, *given)]).drop_duplicates()
    for floor in claimed["min_flux"].unique():
        periods = claimed[claimed["min_flux"] == floor]
        fluxes = flares["flux"][_inside(flares["peak"].to_numpy(), periods)]
        if (
            len(fluxes) >= _FEWEST_FLARES
            and (periods["end"] - periods["start"]).sum() >= _SHORTEST_SPAN
            and fluxes.min() >= _TOO_FAR_ABOVE * max(floor, _LOWEST_TRUSTED_FLOOR)
        ):
            raise DataError(
                f"{origin}: the flare list is said to be complete down to "
                f"{FlareClass(floor)}, but the weakest of its {len(fluxes):,} flares is "
                f"{FlareClass.of_flux(fluxes.min())}. Import the whole list, or raise min_flux."
            )


def _inside(times: Floats, periods: pd.DataFrame) -> np.ndarray:
    """A time is in some period if more have started by then than have ended."""
    starts, ends = (np.sort(periods[it].to_numpy()) for it in ("start", "end"))
    return np.searchsorted(starts, times, "right") > np.searchsorted(ends, times, "right")
