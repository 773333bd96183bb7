"""From trials to a table of scores, with intervals and paired differences."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.evaluate.trials import Trial
from flared.plugin.models import Model
from flared.verify.baselines import Persistence, TrailingRate
from flared.verify.scores import Estimate, Resampling, all_scores

SWPC = "SWPC"
SWPC_RECALIBRATED = "SWPC recalibrated"
# No plugin can have a name with a space, so none is taken for a baseline.
BASELINES: dict[str, Model] = {"120-day rate": TrailingRate(), "1-day persistence": Persistence()}
REFERENCES = (SWPC, SWPC_RECALIBRATED, *BASELINES)


class Key(NamedTuple):
    test: str
    period: str
    target: str
    condition: str = ""


def score_table(trials: Mapping[Key, Trial]) -> pd.DataFrame:
    """A row for each trial, model and score. With ``against``, it is the model's lead over another,
    on the samples that both answered."""
    columns = [*Key._fields, "model", "against", "score", *Estimate._fields]
    counts = ["samples", "events", "flares", "flaring_regions"]
    rows = [{**key._asdict(), **row} for key, trial in trials.items() for row in _rows(trial)]
    return pd.DataFrame(rows, columns=columns + counts)


def _rows(trial: Trial) -> Iterator[dict[str, Any]]:
    names = [name for name in trial.forecasts if trial.forecasts[name].notna().any()]
    flares = trial.flares.drop_duplicates("time")
    for model in map(str, names):
        others = [] if model in REFERENCES else [str(it) for it in names if it != model]
        for against in ["", *others]:
            pair = [model, against] if against else [model]
            common = trial.where(trial.forecasts[pair].notna().all(axis=1).to_numpy())
            own, *other = (_resampled(common, it) for it in pair)
            for score, values in own.items():
                estimate = Estimate.of(values - other[0][score] if other else values)
                if np.isfinite(estimate.value):
                    yield {
                        "model": model,
                        "against": against,
                        "score": score,
                        **estimate._asdict(),
                        "samples": len(common.samples),
                        "events": int(common.samples["outcome"].sum()),
                        "flares": len(flares),
                        "flaring_regions": flares["noaa"][flares["noaa"] > 0].nunique(),
                    }


def _resampled(trial: Trial, model: str) -> dict[str, Floats]:
    """Each score on each resample, averaged over the parts in which it is defined."""
    parts = []
    for part, samples in trial.samples.groupby("part"):
        scores = all_scores(
            trial.forecasts[model][samples.index].to_numpy(),
            samples["outcome"].to_numpy(),
            samples["threshold"].to_numpy(),
            Resampling.of(samples["issued_at"], seed=hash(part)),
        )
        with_threshold = samples["threshold"].notna().all()
        parts.append(
            pd.DataFrame(scores if with_threshold else {it: scores[it] for it in ("bss", "auc")})
        )
    if not parts:
        return {}
    # A part too short to resample has only its own score, which stands in on every resample.
    longest = pd.RangeIndex(max(map(len, parts)))
    mean = pd.concat([it.reindex(longest, method="ffill") for it in parts]).groupby(level=0).mean()
    return {str(score): mean[score].to_numpy() for score in mean}
