"""Fits the example models: python plugins/_fit.py ARCHIVE

The underscore keeps flared from taking this file for a plugin.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from flared import DAY, HOUR, Targets, export_model
from flared.domain.times import parse_time
from flared.forecast.batches import snapshots
from flared.plugin.regions import regions_of
from flared.sources.files.importing import import_archives
from flared.store.observations import ObservationStore
from flared.store.state import State
from flared.verify.outcomes import Outcomes

HERE = Path(__file__).parent
CLASSES = ["C1", "M1", "M5", "X1"]
KEYWORDS = ["USFLUX", "TOTUSJH", "TOTPOT", "ABSNJZH"]
# Before 2003, only about half of the listed flares have a region.
SUNSPOT_PERIOD = ("2003-01-01", "2014-01-01")
SHARP_PERIOD = ("2010-05-01", "2014-01-01")
# A class with few examples leans on its first letter, which counts as this many more.
PRIOR_DAYS = 20


def region_days(store: ObservationStore, period: tuple[str, str]) -> pd.DataFrame:
    """Each region at 01:00 on each day, with whether it flared in the next 24 hours."""
    first, last = map(parse_time, period)
    outcomes, targets, parts = Outcomes(store, first, last), Targets.of(CLASSES, ["0h-24h"]), []
    for snapshot in snapshots(store, np.arange(first + HOUR, last - DAY, DAY)):
        labels = outcomes.labels(snapshot.regions, targets)[:, :, 0]
        parts.append(pd.DataFrame(labels, columns=CLASSES).assign(region=regions_of(snapshot)))
    return pd.concat(parts).dropna()


def fit_mcintosh(days: pd.DataFrame) -> None:
    days = days.assign(
        mcintosh=[it.sunspots[0].mcintosh if len(it.sunspots) == 1 else None for it in days.region]
    )
    days = days[days["mcintosh"].str.fullmatch("[A-FH][xrsahk][xoic]", na=False)]
    letters, groups = days.groupby(days["mcintosh"].str[0]), days.groupby("mcintosh")
    broad = (letters[CLASSES].sum() + 0.5).div(letters.size() + 1, axis=0)
    prior = broad.loc[groups.size().index.str[0]].to_numpy() * PRIOR_DAYS
    fine = (groups[CLASSES].sum() + prior).div(groups.size() + PRIOR_DAYS, axis=0)
    rates = -np.log1p(-pd.concat([broad, fine]))
    rates.insert(0, "days", pd.concat([letters.size(), groups.size()]))
    rates.sort_index().to_csv(HERE / "mcintosh" / "rates.csv", float_format="%.3g")


def fit_logistic(days: pd.DataFrame) -> None:
    raw = pd.DataFrame([it.sharp for it in days.region], columns=KEYWORDS)
    whole = (raw > 0).all(axis=1).to_numpy()
    features = np.log10(raw[whole])
    models = {
        name: make_pipeline(StandardScaler(), LogisticRegression()).fit(features, days[name][whole])
        for name in CLASSES
    }
    difference = export_model(
        models,
        HERE / "logistic",
        features,
        preprocess=["log"],
        trained_on=SHARP_PERIOD,
        description="Logistic regression on the logarithms of four SHARP keywords",
    )
    print(f"logistic: {len(features):,} region-days; the export differs by {difference:.1g}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        observations = State(Path(scratch)).observations
        import_archives([Path(sys.argv[1])], observations)
        fit_mcintosh(region_days(observations, SUNSPOT_PERIOD))
        fit_logistic(region_days(observations, SHARP_PERIOD))
