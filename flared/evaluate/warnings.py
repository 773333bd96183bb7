"""How the forecast warnings would have done: the daemon's own rule, over an hourly replay."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from flared.alerts.policy import Policy
from flared.alerts.warnings import step
from flared.domain.alerts import WarningEpisode
from flared.domain.forecasts import Forecasts
from flared.domain.targets import ALERT_TARGETS, FlareClass
from flared.domain.times import DAY, HOUR
from flared.evaluate.contenders import Contenders, Fold
from flared.evaluate.periods import Period
from flared.forecast.batches import snapshots
from flared.forecast.issuing import issue
from flared.train.training import covered_times
from flared.train.workshop import Workshop
from flared.verify.outcomes import Outcomes

_MONTH = 30.44 * DAY


class _Spells:
    """Each stretch of time for which a level stood, and the messages that it took."""

    def __init__(self) -> None:
        self.rows: dict[tuple[str, FlareClass, int], dict[str, Any]] = {}
        self.messages: Counter[tuple[str, FlareClass]] = Counter()
        self._episodes: list[WarningEpisode] = []

    def follow(self, forecasts: Forecasts, policy: Policy) -> None:
        for now, group in groupby(forecasts.outlooks(), lambda it: it.issued_at):
            self._episodes, alerts = step(self._episodes, list(group), policy)
            self.messages.update((str(it.evidence["scope"]), it.level) for it in alerts)
            for episode in self._episodes:
                numbers = [it[3:] for it in episode.names if it.startswith("ar-")]
                for level, raised_at in episode.raised:
                    self.rows[episode.id, level, raised_at] = {
                        "level": level,
                        "issued_at": raised_at,
                        "end": now + HOUR,
                        "scope": episode.scope,
                        "nrt": 0,
                        "harp": 0,
                        "noaa": " ".join(numbers),
                    }


def warning_table(contenders: Contenders, workshop: Workshop, period: Period) -> pd.DataFrame:
    """Models and thresholds come from the years before the period, and stay fixed through it."""
    fold = Fold(period.start, period.end)
    times = covered_times(workshop.store, period.start, period.end, HOUR)
    outcomes = Outcomes(workshop.store, period.start, period.end)
    rows = []
    for name, model in contenders.models(fold).items():
        policy, spells = Policy(contenders.thresholds(name, fold)), _Spells()
        advance = workshop.progress(f"Replaying {name}'s warnings, {period}", len(times))
        for snapshot in snapshots(workshop.store, times, advance):
            spells.follow(issue(name, model, snapshot, ALERT_TARGETS), policy)
        rows += [
            {"period": str(period), "model": name, **row}
            for row in _measured(spells, policy, outcomes, period)
        ]
    return pd.DataFrame(rows)


def _measured(
    spells: _Spells, policy: Policy, outcomes: Outcomes, period: Period
) -> Iterator[dict[str, Any]]:
    if not spells.rows:
        return
    peak, flux = (outcomes.flares[it].to_numpy() for it in ("peak", "flux"))
    in_period = (period.start <= peak) & (peak < period.end)
    months = (period.end - period.start) / _MONTH
    for _, stood in pd.DataFrame(spells.rows.values()).groupby(["scope", "level"]):
        scope, level = stood.iloc[0][["scope", "level"]]
        start, end = stood["issued_at"].to_numpy(), stood["end"].to_numpy()
        wanted = in_period & (flux >= level.flux)
        spell, flare = outcomes.matches(stood, start, end)
        spell, flare = spell[wanted[flare]], flare[wanted[flare]]
        lead = pd.Series(peak[flare] - start[spell]).groupby(spell).min()
        yield {
            "scope": scope,
            "level": f"≥{level}",
            "threshold": policy.thresholds[scope][level],
            "flares": int(wanted.sum()),
            "detected": len(np.unique(flare)) / max(wanted.sum(), 1),
            "false_alarm_ratio": 1 - len(lead) / len(stood),
            "median_lead_hours": lead.median() / HOUR,
            "warnings_per_month": len(stood) / months,
            "messages_per_month": spells.messages[scope, level] / months,
        }
