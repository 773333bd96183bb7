"""The daemon's own rule for warnings, run over past forecasts and set against the flares."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from flared.alerts.policy import Policy
from flared.alerts.warnings import step
from flared.domain.alerts import LEVELS, Alert, WarningEpisode
from flared.domain.forecasts import Outlook, Scope
from flared.domain.targets import FlareClass
from flared.evaluate.periods import Period
from flared.verify.outcomes import Outcomes

_COLUMNS = ["level", "issued_at", "end", "scope", "nrt", "harp", "noaa"]


@dataclass(frozen=True)
class LevelRecord:
    """How one level did for the disk, or for the regions.

    Attributes:
        detected: The flares of that level which peaked while it stood.
        false: The warnings during which none did.
        median_lead: The seconds from a warning to its first flare's peak, or NaN.
    """

    scope: Scope
    level: FlareClass
    flares: int
    detected: int
    warnings: int
    false: int
    median_lead: float
    messages: int


class Spells:
    """Each stretch of time for which a level stood, from forecasts ``every`` seconds apart."""

    def __init__(self, every: int) -> None:
        self.alerts: list[Alert] = []
        self._every = every
        self._rows: dict[tuple[str, FlareClass, int], tuple[Any, ...]] = {}
        self._episodes: list[WarningEpisode] = []

    def follow(self, outlooks: Iterable[Outlook], policy: Policy) -> None:
        for now, group in groupby(outlooks, lambda it: it.issued_at):
            self._episodes, alerts = step(self._episodes, list(group), policy)
            self.alerts += alerts
            for episode in self._episodes:
                numbers = " ".join(it[3:] for it in episode.names if it.startswith("ar-"))
                for level, raised_at in episode.raised:
                    row = level, raised_at, now + self._every, episode.scope, 0, 0, numbers
                    self._rows[episode.id, level, raised_at] = row

    def hits(self, outcomes: Outcomes) -> pd.DataFrame:
        """A row for each ``spell`` and each ``flare``, of any size, that peaked under it."""
        spells = pd.DataFrame(self._rows.values(), columns=_COLUMNS)
        spells = spells.astype(dict.fromkeys(["issued_at", "end", "nrt", "harp"], "int64"))
        start, end = spells["issued_at"].to_numpy(), spells["end"].to_numpy()
        spell, flare = outcomes.matches(spells, start, end)
        peak, flux = (outcomes.flares[it].to_numpy()[flare] for it in ("peak", "flux"))
        hits = spells.iloc[spell][["scope", "level"]]
        return hits.assign(spell=spell, flare=flare, peak=peak, flux=flux, lead=peak - start[spell])

    def records(self, outcomes: Outcomes, period: Period) -> Iterator[LevelRecord]:
        """For each scope and level that had a warning or a flare."""
        hits = self.hits(outcomes)
        hits, flares = hits[period.holds(hits["peak"])], outcomes.flares
        fluxes = flares["flux"][period.holds(flares["peak"])]
        warnings = Counter((row[3], row[0]) for row in self._rows.values())
        messages = Counter((it.evidence["scope"], it.level) for it in self.alerts)
        scopes: tuple[Scope, ...] = ("disk", "region")
        for scope in scopes:
            for level in LEVELS:
                own = hits[(hits["scope"] == scope) & (hits["level"] == level)]
                own = own[own["flux"] >= level.flux]
                leads = own.groupby("spell")["lead"].min()
                count, due = warnings[scope, level], int((fluxes >= level.flux).sum())
                if count or due:
                    yield LevelRecord(
                        *(scope, level, due, own["flare"].nunique(), count, count - len(leads)),
                        median_lead=float(np.median(leads)) if len(leads) else np.nan,
                        messages=messages[scope, level],
                    )
