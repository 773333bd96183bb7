"""From a recipe and a set of images to a calibrated network, and to its model folder."""

import hashlib
import math
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.targets import ALERT_TARGETS, NEXT_DAY
from flared.domain.times import format_time
from flared.models.classifier import calibrated
from flared.models.cnn.manifest import CnnManifest
from flared.models.folder import ModelFolder
from flared.models.manifest import Calibration, Period
from flared.train.classifier import platt
from flared.train.cnn.checkpoints import Run
from flared.train.cnn.descent import descend, scores
from flared.train.cnn.export import exported
from flared.train.cnn.gallery import Gallery
from flared.train.cnn.recipe import CnnRecipe
from flared.train.images.scores import flaring_regions
from flared.train.images.studio import Studio
from flared.train.images.trial import trial
from flared.verify.scores import best_threshold

_GRAPH = "network.onnx"
_PARITY_SAMPLES = 8
# In each cycle, extrapolation would keep a small machine busy most of the time.
_EXTRAPOLATING_EVERY = "1h"


@dataclass(frozen=True)
class Fitted:
    """``threshold`` warned best in validation. ``trials`` are by the name of the period."""

    run: Run
    calibration: Calibration
    threshold: float
    trials: dict[str, dict[str, Any]]


def fingerprint(recipe: CnnRecipe, studio: Studio) -> str:
    """A digest of all that decides a run's result."""
    images = studio.images
    samples = images.samples[["region", "time", "issued_at", "longitude", "peak_flux"]]
    digest = hashlib.sha256(pd.util.hash_pandas_object(samples).to_numpy().tobytes())
    recipe_text = recipe.model_dump_json(exclude={"name", "description"})
    digest.update(f"{version('flared')} {recipe_text} {images.simulated}".encode())
    return digest.hexdigest()[:32]


def checkpoint_of(recipe: CnnRecipe, studio: Studio) -> Path:
    return studio.work / "checkpoints" / f"{fingerprint(recipe, studio)}.npz"


def fit(recipe: CnnRecipe, gallery: Gallery, studio: Studio) -> Fitted:
    """Stopping and calibration use the validation period. The test period decides nothing."""
    run = descend(recipe, gallery, studio, checkpoint_of(recipe, studio))
    parts = {"validation": gallery.validation, "test": gallery.test}
    found = {
        name: scores(run.network, it.pictures, recipe.schedule.batch) for name, it in parts.items()
    }
    outcome = gallery.validation.outcome
    calibration = platt(found["validation"], outcome)
    probability = {name: calibrated(calibration, it) for name, it in found.items()}
    trials = {
        name: trial(it.images, it.outcome, probability[name], it.baseline, outcome.mean())
        for name, it in parts.items()
        if len(it.images)
    }
    return Fitted(run, calibration, best_threshold(probability["validation"], outcome), trials)


def train(recipe: CnnRecipe, studio: Studio) -> ModelFolder:
    gallery = Gallery.of(recipe, studio)
    fitted = fit(recipe, gallery, studio)
    graph, difference = exported(
        fitted.run.network, _spread(gallery.validation.pictures), studio.context.runtime
    )
    record = {
        "epochs": f"kept epoch {fitted.run.best_epoch} of {len(fitted.run.areas)}",
        "export": f"within {difference:.1g} of the network's log-odds",
        **{f"left out, as {why}": count for why, count in gallery.left_out.items()},
        **{f"{name} {recipe.flare_class}": it for name, it in fitted.trials.items()},
    }
    checkpoint_of(recipe, studio).unlink()
    return ModelFolder(_manifest(recipe, gallery, fitted, record), {_GRAPH: graph}, {})


def _spread(pictures: Floats) -> Floats:
    return pictures[np.linspace(0, len(pictures) - 1, _PARITY_SAMPLES).astype(int)]


def _manifest(
    recipe: CnnRecipe, gallery: Gallery, fitted: Fitted, record: dict[str, Any]
) -> CnnManifest:
    training, level = gallery.training.images, recipe.flare_class
    seen = pd.concat([training.samples, gallery.validation.images.samples])["issued_at"]
    threshold = min(max(round(fitted.threshold, 2), 0.01), 0.99)
    return CnnManifest(
        description=f"{recipe.description or recipe.name}. {_experience(gallery)}",
        calibrated=not training.simulated,
        trained_on=Period(
            start=format_time(seen.min()), end=format_time(seen.max() + NEXT_DAY.end)
        ),
        alert_thresholds={"region": {level: threshold}} if level in ALERT_TARGETS.classes else {},
        scores=record,
        recipe=recipe.model_dump(mode="json", exclude_unset=True),
        method="cnn",
        flare_class=level,
        input=recipe.input,
        limit=gallery.limit,
        view=training.view,
        max_longitude=math.ceil(training.samples["longitude"].abs().max()),
        every=_EXTRAPOLATING_EVERY if recipe.input.level else None,
        simulated=training.simulated,
        graph=_GRAPH,
        calibration=fitted.calibration,
    )


def _experience(gallery: Gallery) -> str:
    images, later = gallery.training.images, gallery.validation.images
    regions, more = (it.samples["region"].nunique() for it in (images, later))
    flaring = flaring_regions(images, gallery.training.outcome)
    return (
        f"It learnt from {len(images):,} {'SIMULATED ' * images.simulated}images of {regions} "
        f"regions, of which {flaring} flared, and was calibrated on {more} more regions."
    )
