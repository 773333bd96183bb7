"""From a model's answers to forecasts: the one path for the live cycle, replay and evaluation."""

import numpy as np
import pandas as pd

from flared.domain.columns import Columns
from flared.domain.errors import ModelError
from flared.domain.forecasts import Answers, Forecasts, Prediction
from flared.domain.targets import Targets
from flared.plugin.models import Model
from flared.snapshot.snapshot import Snapshot

_DECIMALS = 6
# These words become metric labels and the text of alerts.
_MAX_BASIS = 40
_MAX_DRIVERS = 1000


def issue(name: str, model: Model, snapshot: Snapshot, targets: Targets) -> Forecasts:
    """Run a model and check its answers. Samples that it wholly declines are left out."""
    disk, regions = checked_answers(model, snapshot, targets)
    described = [_described(snapshot.disks, disk), _described(snapshot.regions, regions)]
    samples = Columns.joined(described, *described[0])
    probability = np.concatenate([disk.probability, regions.probability])
    order = np.argsort(samples["issued_at"], kind="stable")
    order = order[~np.isnan(probability[order]).all(axis=(1, 2))]
    return Forecasts(
        name,
        model.card.version,
        targets,
        samples.rows(order).frame(),
        probability[order].round(_DECIMALS),
    )


def checked_answers(model: Model, snapshot: Snapshot, targets: Targets) -> tuple[Answers, Answers]:
    """For the disk and for the regions, as plain data with a basis and drivers for each sample."""
    prediction = model.predict(snapshot, targets)
    if not isinstance(prediction, Prediction):
        raise ModelError(f"predict gave a {type(prediction).__name__}; return a Prediction")
    return (
        _checked(prediction.disk, (len(snapshot.disks), *targets.shape)),
        _checked(prediction.regions, (len(snapshot.regions), *targets.shape)),
    )


def _checked(answers: Answers | None, shape: tuple[int, int, int]) -> Answers:
    count = shape[0]
    if answers is None:
        answers = Answers(np.full(shape, np.nan), "")
    if not isinstance(answers, Answers):
        raise ModelError(f"its Prediction holds a {type(answers).__name__}; wrap it in Answers")
    probability = np.asarray(answers.probability, np.float64)
    if probability.shape != shape:
        raise ModelError(
            f"it gave probabilities shaped {probability.shape}; "
            f"(samples, classes, windows) is {shape}"
        )
    if (wrong := probability[(probability < 0) | (probability > 1)]).size:
        raise ModelError(f"it gave {wrong[0]:g} as a probability; keep them from 0 to 1")
    basis = list(
        map(str, [answers.basis] * count if isinstance(answers.basis, str) else answers.basis)
    )
    drivers: list[tuple[str, ...]] = [()] * count
    if answers.drivers is not None:
        drivers = [tuple(map(str, [it] if isinstance(it, str) else it)) for it in answers.drivers]
    if not len(basis) == len(drivers) == count:
        raise ModelError(f"it must give a basis and drivers for each of {count} samples")
    if any(len(it) > _MAX_BASIS for it in set(basis)):
        raise ModelError(f"keep each basis to {_MAX_BASIS} characters")
    if any(len("; ".join(it)) > _MAX_DRIVERS for it in set(drivers)):
        raise ModelError(f"keep each sample's drivers to {_MAX_DRIVERS} characters")
    return Answers(probability, basis, drivers)


def _described(samples: pd.DataFrame, answers: Answers) -> Columns:
    return Columns.of(samples).assign(
        basis=np.array(answers.basis, object), drivers=np.fromiter(answers.drivers or (), object)
    )
