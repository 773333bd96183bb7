"""Fits a classifier recipe: one estimator for each class and window, each calibrated."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.domain.targets import Targets
from flared.domain.times import DAY
from flared.forecast.batches import snapshots
from flared.models.classifier import calibrated, summed_hazard
from flared.models.folder import ModelFolder
from flared.models.manifest import Calibration, ClassifierManifest, Output
from flared.train.fitting import Features, Fitting, OneSidedError
from flared.train.recipe import ClassifierRecipe
from flared.train.workshop import Workshop
from flared.verify.outcomes import Outcomes

_FOLDS = 3
_ROTATION = 27 * DAY


class ClassifierTrainer:
    """Cuts windows and labels once, for any number of fits."""

    def __init__(self, recipe: ClassifierRecipe, workshop: Workshop, times: Ints) -> None:
        self._recipe = recipe
        self._fitting = Fitting(recipe, workshop.context)
        self._targets = Targets.of(recipe.classes, recipe.windows)
        self._horizon = max(window.end for window in recipe.windows)
        windows, samples, unseen = [], [], list(recipe.input.sharp)
        advance = workshop.progress(f"Reading history for {recipe.name}", len(times))
        for snapshot in snapshots(workshop.store, times, advance):
            found, usable = recipe.input.windows(snapshot)
            unseen = [it for it in unseen if np.isnan(snapshot.sharp([it])).all()]
            windows.append(found)
            samples.append((snapshot.regions if recipe.input.sharp else snapshot.disks)[usable])
        self._windows = np.concatenate(windows)
        self._samples = pd.concat(samples, ignore_index=True)
        if 0 < len(unseen) < len(recipe.input.sharp):
            raise ModelError(f"the period has no {', '.join(unseen)}, which {recipe.name} reads")
        if self._samples.empty:
            raise ModelError(f"the period has none of the data that {recipe.name} reads")
        self.sample_times = np.unique(self._samples["issued_at"])
        outcomes = Outcomes(workshop.store, int(times[0]), int(times[-1]) + self._horizon)
        self._labels = outcomes.labels(self._samples, self._targets)
        self._peak_flux = [outcomes.peak_flux(self._samples, it) for it in self._targets.windows]
        as_disks = self._samples.assign(scope="disk", harp=0, noaa="")
        self._disk_labels = outcomes.labels(as_disks, self._targets)

    def fit(self, start: int, end: int) -> ModelFolder:
        """A model that has seen no outcome outside the period.

        A class with too few flares to fit and calibrate is left out, and so is never answered.
        """
        recipe, targets = self._recipe, self._targets
        issued_at = self._samples["issued_at"].to_numpy()
        inside = (start <= issued_at) & (issued_at + self._horizon <= end)
        if not inside.any():
            raise ModelError(f"the period has none of the data that {recipe.name} reads")
        leading = targets.classes.index(recipe.classes[0]), targets.windows.index(recipe.windows[0])
        flaring = self._labels[inside, *leading] == 1
        windows, arrays = self._fitting.preprocess(self._windows[inside], flaring)
        features = self._fitting.represent(windows, flaring)
        # A region, or a rotation's worth of the disk, stays in one fold: its samples are alike.
        group = self._samples["harp"].to_numpy() if recipe.input.sharp else issued_at // _ROTATION
        outputs, graphs = [], {}
        for i, j in np.ndindex(targets.shape):
            labels, peak_flux = self._labels[inside, i, j], self._peak_flux[j][inside]
            scores = self._held_out_scores(features, labels, peak_flux, group[inside])
            if scores is None:
                continue
            calibration = platt(scores, labels)
            name = f"{targets.classes[i]}_{targets.windows[j]}.onnx"
            graphs[name] = self._fit(features, labels, peak_flux)
            disk = None
            if recipe.input.sharp:
                _, first, issues = np.unique(
                    issued_at[inside], return_index=True, return_inverse=True
                )
                hazard = summed_hazard(calibrated(calibration, scores), issues, len(first))
                disk = platt(hazard, self._disk_labels[inside, i, j][first])
            outputs.append(
                Output(
                    flare_class=targets.classes[i],
                    window=targets.windows[j],
                    graph=name,
                    calibration=calibration,
                    disk=disk,
                )
            )
        if not outputs:
            raise ModelError(f"the period has too few flares to train {recipe.name}")
        manifest = ClassifierManifest(
            input=recipe.input,
            preprocess=recipe.preprocess,
            representation=recipe.representation,
            outputs=outputs,
        )
        return ModelFolder(manifest, graphs, {**arrays, **features.arrays})

    def _held_out_scores(
        self, features: Features, labels: Floats, peak_flux: Floats, group: Ints
    ) -> Floats | None:
        """Each sample's score from an estimator that did not see its group."""
        # Groups are dealt out in order of their flaring, so that each fold gets some.
        _, member = np.unique(group, return_inverse=True)
        flaring = np.bincount(member, labels == 1)
        fold = np.argsort(np.argsort(flaring, kind="stable"))[member] % _FOLDS
        scores = np.empty(len(labels))
        for held_out in (fold == it for it in np.unique(fold)):
            try:
                graph = self._fit(features, np.where(held_out, np.nan, labels), peak_flux)
            except OneSidedError:
                return None
            scores[held_out] = self._fitting.scorer(graph)(features.of(np.flatnonzero(held_out)))
        return scores

    def _fit(self, features: Features, labels: Floats, peak_flux: Floats) -> bytes:
        sampled = self._fitting.sample(features.windows, labels, peak_flux)
        return self._fitting.estimate(*features.table(sampled, labels))


def platt(scores: Floats, labels: Floats) -> Calibration:
    """Platt's scaling, with his softened labels, which keep a perfect split from meaning 0 or 1."""
    known: Mask = np.isfinite(scores) & np.isfinite(labels)
    scores, flaring = scores[known], labels[known] == 1
    soft = np.where(flaring, 1 - 1 / (flaring.sum() + 2), 1 / ((~flaring).sum() + 2))
    fitted = LogisticRegression(C=100).fit(
        np.tile(scores, 2)[:, None], np.repeat([1, 0], len(scores)), np.append(soft, 1 - soft)
    )
    return Calibration(slope=round(fitted.coef_[0, 0], 6), intercept=round(fitted.intercept_[0], 6))
