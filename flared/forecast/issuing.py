"""From a model's answers to forecasts: the one path for the live cycle, replay and evaluation."""

import numpy as np
import pandas as pd

from flared.domain.errors import ModelError
from flared.domain.forecasts import Answers, Forecasts
from flared.domain.targets import Targets
from flared.plugin.models import Model
from flared.snapshot.snapshot import Snapshot

_DECIMALS = 6


def issue(name: str, model: Model, snapshot: Snapshot, targets: Targets) -> Forecasts:
    """Run a model and check its answers. Samples that it wholly declines are left out."""
    prediction = model.predict(snapshot, targets)
    scopes = [(snapshot.disks, prediction.disk), (snapshot.regions, prediction.regions)]
    checked = [_checked(samples, answers, targets) for samples, answers in scopes]
    samples = pd.concat([described for described, _ in checked], ignore_index=True)
    probability = np.concatenate([answers for _, answers in checked])
    order = np.argsort(samples["issued_at"].to_numpy(), kind="stable")
    order = order[~np.isnan(probability[order]).all(axis=(1, 2))]
    return Forecasts(
        name,
        model.card.version,
        targets,
        samples.iloc[order].reset_index(drop=True),
        probability[order].round(_DECIMALS),
    )


def _checked(
    samples: pd.DataFrame, answers: Answers | None, targets: Targets
) -> tuple[pd.DataFrame, np.ndarray]:
    shape = (len(samples), *targets.shape)
    answers = answers or Answers(np.full(shape, np.nan), "")
    probability = np.asarray(answers.probability, np.float64)
    if probability.shape != shape:
        raise ModelError(
            f"it gave probabilities shaped {probability.shape}; "
            f"(samples, classes, windows) is {shape}"
        )
    if (wrong := probability[(probability < 0) | (probability > 1)]).size:
        raise ModelError(f"it gave {wrong[0]:g} as a probability; keep them from 0 to 1")
    basis = [answers.basis] * len(samples) if isinstance(answers.basis, str) else answers.basis
    drivers = [()] * len(samples) if answers.drivers is None else answers.drivers
    if not len(basis) == len(drivers) == len(samples):
        raise ModelError(f"it must give a basis and drivers for each of {len(samples)} samples")
    described = samples.assign(
        basis=pd.Series(list(map(str, basis)), samples.index, object),
        drivers=pd.Series(list(map(tuple, drivers)), samples.index, object),
    )
    return described, probability
