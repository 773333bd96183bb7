"""Runs a model that has one graph for each class and window."""

import numpy as np

from flared.domain.arrays import Floats, Ints
from flared.domain.forecasts import Answers, Prediction
from flared.domain.targets import Targets
from flared.models.folder import ModelFolder
from flared.models.manifest import Calibration, ClassifierManifest, Output
from flared.models.probability import bounded, logistic, strongest_region
from flared.plugin.models import ModelContext
from flared.plugin.runtime import Graph
from flared.snapshot.snapshot import Snapshot


class Classifier:
    def __init__(
        self, manifest: ClassifierManifest, folder: ModelFolder, context: ModelContext
    ) -> None:
        self.card = folder.card
        self._input = manifest.input
        self._features = manifest.prepare(folder.arrays, context.registry, context.runtime)
        self._outputs = [
            (output, context.runtime.load(folder.graphs[output.graph]))
            for output in manifest.outputs
        ]
        self._trained = Targets.of(
            [it.flare_class for it in manifest.outputs], [it.window for it in manifest.outputs]
        )

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        windows, usable = self._input.windows(snapshot)
        if not len(windows):
            return Prediction()
        features = self._features(windows)
        # Every trained class is worked out, so that an answer does not depend on what else is asked.
        every = self._trained | targets
        own = np.full((len(usable), *every.shape), np.nan)
        for output, graph in self._outputs:
            own[usable, *_cell(every, output)] = _probability(output, score(graph, features))
        own = _ordered(own)
        if self._input.scope == "disk":
            return Prediction(disk=Answers(every.pick(own, targets), "flux"))

        issues, count = snapshot.region_issues, len(snapshot.issue_times)
        disk = np.full((count, *every.shape), np.nan)
        for output, _ in self._outputs:
            if output.disk:
                hazard = summed_hazard(own[:, *_cell(every, output)], issues, count)
                disk[:, *_cell(every, output)] = calibrated(output.disk, hazard)
        disk = np.maximum(_ordered(disk), strongest_region(own, issues, count))
        return Prediction(*(Answers(every.pick(it, targets), "sharp") for it in (disk, own)))


def score(graph: Graph, features: Floats) -> Floats:
    """The last column of the last output: where exported classifiers put the positive class."""
    return graph.outputs(features)[-1].reshape(len(features), -1)[:, -1].astype(np.float64)


def calibrated(calibration: Calibration, scores: Floats) -> Floats:
    return bounded(logistic(calibration.slope * scores + calibration.intercept))


def summed_hazard(probability: Floats, issues: Ints, count: int) -> Floats:
    """For each issue time, the logarithm of its regions' summed hazards; NaN if it has none."""
    total = np.bincount(issues, np.nan_to_num(-np.log1p(-bounded(probability))), count)
    return np.log(np.where(total > 0, total, np.nan))


def _probability(output: Output, scores: Floats) -> Floats:
    return calibrated(output.calibration, scores) if output.calibration else scores


def _cell(targets: Targets, output: Output) -> tuple[int, int]:
    return targets.classes.index(output.flare_class), targets.windows.index(output.window)


def _ordered(probability: Floats) -> Floats:
    """No class likelier than a weaker one, though each was fitted on its own."""
    return np.minimum(probability, np.fmin.accumulate(probability, axis=1))
