"""How the forecast warnings would have done, over an hourly replay."""

import pandas as pd

from flared.alerts.policy import Policy
from flared.domain.targets import ALERT_TARGETS
from flared.domain.times import DAY, HOUR
from flared.evaluate.contenders import Contenders
from flared.evaluate.periods import Fold, Period
from flared.evaluate.spells import Spells
from flared.forecast.batches import snapshots
from flared.forecast.issuing import issue
from flared.train.training import covered_times
from flared.train.workshop import Workshop
from flared.verify.outcomes import Outcomes

_MONTH = 30.44 * DAY


def warning_table(contenders: Contenders, workshop: Workshop, period: Period) -> pd.DataFrame:
    """Models and thresholds come from the years before the period, and stay fixed through it."""
    fold, months = Fold(period.start, period.end), (period.end - period.start) / _MONTH
    times = covered_times(workshop.store, period.start, period.end, HOUR)
    outcomes = Outcomes(workshop.store, period.start, period.end)
    rows = []
    for name, model in contenders.models(fold).items():
        policy, spells = Policy(contenders.thresholds(name, fold)), Spells(HOUR)
        advance = workshop.progress(f"Replaying {name}'s warnings, {period}", len(times))
        for snapshot in snapshots(workshop.store, times, advance):
            spells.follow(issue(name, model, snapshot, ALERT_TARGETS).outlooks(), policy)
        rows += [
            {
                "period": str(period),
                "model": name,
                "scope": it.scope,
                "level": f"≥{it.level}",
                "threshold": policy.thresholds[it.scope][it.level],
                "flares": it.flares,
                "detected": it.detected / max(it.flares, 1),
                "false_alarm_ratio": it.false / max(it.warnings, 1),
                "median_lead_hours": it.median_lead / HOUR,
                "warnings_per_month": it.warnings / months,
                "messages_per_month": it.messages / months,
            }
            for it in spells.records(outcomes, period)
            if it.level in policy.levels(it.scope)
        ]
    return pd.DataFrame(rows)
