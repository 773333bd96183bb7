"""From windows to a fitted estimator, stage by stage: the one path for training and for sweeps."""

import numpy as np

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.models.classifier import score
from flared.models.pipeline import Pipeline, build
from flared.plugin.models import ModelContext
from flared.plugin.steps import Arrays, Estimator, Sampled, Transform
from flared.represent.chunks import without_gaps
from flared.train.recipe import ClassifierRecipe
from flared.train.sampling.chain import resample


class OneSidedError(ModelError):
    """There is nothing to learn, because every training sample has the same label."""


class Features:
    """A fitted representation of some training windows. Each is transformed once, if wanted."""

    def __init__(self, windows: Floats, arrays: Arrays, transform: Transform) -> None:
        self.windows, self.arrays, self.transform = windows, arrays, transform
        first = transform(windows[:1])
        self._features = np.empty((len(windows), *first.shape[1:]), first.dtype)
        self._done = np.zeros(len(windows), bool)

    def of(self, rows: Ints) -> Floats:
        if len(wanted := np.unique(rows[~self._done[rows]])):
            self._features[wanted], self._done[wanted] = self.transform(self.windows[wanted]), True
        return self._features[rows]

    def table(self, sampled: Sampled, labels: Floats) -> tuple[Floats, Mask]:
        """The features and labels that an estimator is fitted on. None has a gap."""
        features, flaring = self.of(sampled.rows), labels[sampled.rows] == 1
        if sampled.synthetic is not None:
            features = np.concatenate([features, self.transform(sampled.synthetic)])
            flaring = np.append(flaring, np.ones(len(sampled.synthetic), bool))
        whole = without_gaps(features)
        return (features, flaring) if whole.all() else (features[whole], flaring[whole])


class Fitting:
    """A recipe's stages, in the order that they are fitted.

    Preprocessing and the representation learn from every training sample, so any number of
    samplings and estimators can share them.
    """

    def __init__(self, recipe: ClassifierRecipe, context: ModelContext) -> None:
        self._registry, self._runtime, self._seed = context.registry, context.runtime, recipe.seed
        self._preprocessing = Pipeline(input=recipe.input, preprocess=recipe.preprocess)
        self._representation = Pipeline(input=recipe.input, representation=recipe.representation)
        self._samplers = [build(it, "samplers", self._registry) for it in recipe.sampling]
        self._estimator: Estimator = build(recipe.estimator, "estimators", self._registry)

    def preprocess(self, windows: Floats, flaring: Mask) -> tuple[Floats, Arrays]:
        return self._preprocessing.fit(windows, flaring, self._registry, self._runtime)

    def preprocessor(self, arrays: Arrays) -> Transform:
        return self._preprocessing.prepare(arrays, self._registry, self._runtime)

    def represent(self, windows: Floats, flaring: Mask) -> Features:
        """``windows`` are preprocessed."""
        _, arrays = self._representation.learn(windows, flaring, self._registry, self._runtime)
        transform = self._representation.prepare(arrays, self._registry, self._runtime)
        return Features(windows, arrays, transform)

    def sample(self, windows: Floats, labels: Floats, peak_flux: Floats) -> Sampled:
        """``windows`` are preprocessed. No sampler sees one whose label is NaN."""
        known = np.flatnonzero(np.isfinite(labels))
        flaring = labels[known] == 1
        _check_two_sided(flaring)
        sampled = resample(self._samplers, windows[known], flaring, peak_flux[known], self._seed)
        return Sampled(known[sampled.rows], sampled.synthetic)

    def estimate(self, features: Floats, flaring: Mask) -> bytes:
        _check_two_sided(flaring)
        return self._estimator.fit(features, flaring, self._seed)

    def scorer(self, graph: bytes) -> Transform:
        """It gives NaN for what a served model would decline: features that still have a gap."""
        loaded = self._runtime.load(graph)

        def scores_of(features: Floats) -> Floats:
            scores, whole = np.full(len(features), np.nan), without_gaps(features)
            if whole.any():
                scores[whole] = score(loaded, features if whole.all() else features[whole])
            return scores

        return scores_of


def _check_two_sided(flaring: Mask) -> None:
    if flaring.all() or not flaring.any():
        raise OneSidedError(
            f"{flaring.sum()} of the {len(flaring)} training samples are flaring, and both kinds "
            "are needed; use more data or another class"
        )
