"""What really happened, as best known now. Only labels and scores may look here."""

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints
from flared.domain.columns import Columns
from flared.domain.tables import FLARE_REGIONS, FLARES
from flared.domain.targets import Targets, Window
from flared.domain.times import DAY
from flared.snapshot.indexes import NEVER, compound, within
from flared.snapshot.regions import split_numbers
from flared.snapshot.sharp import patch_ids
from flared.store.observations import ObservationStore

# A patch can get its number days after it flared.
NUMBERING_DELAY = 3 * DAY
_DISK = 0


class Outcomes:
    """The flares from ``first`` to ``last``, and the regions that they belong to."""

    def __init__(self, store: ObservationStore, first: int, last: int) -> None:
        flares = store.current(FLARES, first - DAY, last + DAY)
        numbers = store.current(FLARE_REGIONS, first - DAY, last + DAY).set_index("time")["noaa"]
        self.flares = flares.assign(noaa=flares["time"].map(numbers).fillna(0).astype("int64"))
        self._coverage = Columns.of(store.coverage(first))
        self._patch_numbers = store.patch_numbers(first, last + NUMBERING_DELAY)

    def labels(self, samples: pd.DataFrame, targets: Targets) -> Floats:
        """Shaped (samples, classes, windows): 1 if such a flare peaked, 0 if none did.

        It is NaN unless the flare list is complete for the whole window, whatever was seen in it:
        scoring the hits of a partly known window but not its misses would bias every score.
        """
        issued_at = samples["issued_at"].to_numpy()
        labels = np.empty((len(samples), *targets.shape))
        for j, window in enumerate(targets.windows):
            start, end = issued_at + window.start, issued_at + window.end
            strongest = self.peak_flux(samples, window)
            for i, flare_class in enumerate(targets.classes):
                known = self._complete(start, end, flare_class.flux)
                labels[:, i, j] = np.where(known, strongest >= flare_class.flux, np.nan)
        return labels

    def peak_flux(self, samples: pd.DataFrame, window: Window) -> Floats:
        """That of each sample's strongest listed flare in the window, or 0."""
        issued_at = samples["issued_at"].to_numpy()
        sample, flare = self.matches(samples, issued_at + window.start, issued_at + window.end)
        strongest = np.zeros(len(samples))
        np.maximum.at(strongest, sample, self.flares["flux"].to_numpy()[flare])
        return strongest

    def matches(self, samples: pd.DataFrame, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """Pairs of a sample and a row of ``flares`` that is its own and peaked in its window."""
        peak, noaa = self.flares["peak"].to_numpy(), self.flares["noaa"].to_numpy()
        rows = np.append(np.arange(len(peak)), np.flatnonzero(noaa))
        keys = np.append(compound(_DISK, peak), compound(noaa, peak)[noaa > 0])
        order = np.argsort(keys)
        sample, owner = self._owners(samples, end)
        pair, place = within(
            keys[order], compound(owner, start[sample]), compound(owner, end[sample] - 1)
        )
        return sample[pair], rows[order][place]

    def _owners(self, samples: pd.DataFrame, end: Ints) -> tuple[Ints, Ints]:
        """Pairs of a sample and a number that it held then, or that its patch was given soon."""
        disks = np.flatnonzero(samples["scope"] == "disk")
        listed, listed_numbers = split_numbers(samples["noaa"])
        holdings = self._patch_numbers
        holding, held_numbers = split_numbers(holdings["noaa"])
        holders = patch_ids(holdings["nrt"].to_numpy(), holdings["harp"].to_numpy())[holding]
        order = np.argsort(holders, kind="stable")
        patch = patch_ids(samples["nrt"].to_numpy(), samples["harp"].to_numpy())
        sample, place = within(holders[order], patch, patch)
        since, until = (holdings[it].to_numpy()[holding][order][place] for it in ("since", "until"))
        issued_at = samples["issued_at"].to_numpy()
        timely = (since <= end[sample] + NUMBERING_DELAY) & (until >= issued_at[sample])
        pairs = [
            compound(disks, _DISK),
            compound(listed, listed_numbers),
            compound(sample, held_numbers[order][place])[timely],
        ]
        return np.divmod(np.unique(np.concatenate(pairs)), compound(1, 0))

    def _complete(self, start: Ints, end: Ints, flux: float) -> np.ndarray:
        periods = self._coverage.rows(self._coverage["min_flux"] <= flux * (1 + 1e-9))
        # Periods that touch are one stretch. A first entry stands for the time before any.
        firsts = np.append(-NEVER, periods["start"])
        reach = np.maximum.accumulate(np.append(-NEVER, periods["end"]))
        opens = np.append(True, firsts[1:] > reach[:-1])
        lasts = reach[np.roll(opens, -1)]
        return lasts[np.searchsorted(firsts[opens], start, "right") - 1].clip(start) >= end
