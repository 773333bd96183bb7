"""Runs a model whose graphs each answer some classes and windows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.domain.forecasts import Answers, Prediction
from flared.domain.sharp import LORENTZ_KEYWORDS
from flared.domain.targets import Targets
from flared.models.folder import ModelFolder
from flared.models.manifest import Calibration, ClassifierManifest, Output
from flared.models.probability import bounded, logistic, strongest_region
from flared.plugin.models import ModelContext
from flared.plugin.runtime import Graph
from flared.represent.chunks import without_gaps
from flared.snapshot.snapshot import Snapshot

# The key under which a graph may name its input channels, in order and space-separated.
BINDING = "flared.input"

# An example may be rounded to whole percents.
_EXAMPLE_TOLERANCE = 0.005
# Not zero, since a speck with no strong pixel never gets Lorentz parameters.
_MOST_FLUX_AWAITED = 0.1


class Classifier:
    def __init__(
        self, manifest: ClassifierManifest, folder: ModelFolder, context: ModelContext
    ) -> None:
        reads_lorentz = not set(manifest.input.sharp).isdisjoint(LORENTZ_KEYWORDS)
        self.card = replace(folder.card, lorentz_steps=manifest.input.steps * reads_lorentz)
        self._input = manifest.input
        self._features = manifest.prepare(folder.arrays, context.registry, context.runtime)
        graphs = {name: context.runtime.load(graph) for name, graph in folder.graphs.items()}
        for name, graph in graphs.items():
            _check_binding(name, graph, manifest.input.channels)
        self._outputs = [(output, graphs[output.graph]) for output in manifest.outputs]
        self._trained = Targets.of(
            [it.flare_class for it in manifest.outputs], [it.window for it in manifest.outputs]
        )
        if manifest.example:
            self._check_example(manifest.example)

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        windows, usable = self._input.windows(snapshot)
        if not len(windows):
            return Prediction()
        features = self._features(windows)
        # A forest would take a gap for a value, and answer.
        whole = without_gaps(features)
        if not whole.any():
            return Prediction()
        if not whole.all():
            usable[usable], features = whole, features[whole]
        # Every trained class is worked out, so that no answer depends on what else is asked.
        every = self._trained | targets
        own = np.full((len(usable), *every.shape), np.nan)
        for output, graph in self._outputs:
            own[usable, *_cell(every, output)] = _probability(output, graph, features)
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
        if self.card.lorentz_steps:
            disk[self._awaits_images(snapshot, usable)] = np.nan
        return Prediction(*(Answers(every.pick(it, targets), "sharp") for it in (disk, own)))

    def _awaits_images(self, snapshot: Snapshot, answered: Mask) -> Mask:
        """For each issue time, whether much of the flux is in regions that only lack images."""
        windows, whole = self._input.model_copy(update={"sharp": ["USFLUX"]}).windows(snapshot)
        flux, issues = windows[:, 0, -1].astype(np.float64), snapshot.region_issues[whole]
        count = len(snapshot.issue_times)
        awaited = np.bincount(issues, flux * ~answered[whole], count)
        return awaited > _MOST_FLUX_AWAITED * np.bincount(issues, flux, count)

    def _check_example(self, example: Mapping[str, float]) -> None:
        """Only a known answer can show that a graph gets its inputs as it was fitted on them."""
        values = np.array([example[it] for it in self._input.channels], np.float32)
        features = self._features(values[None, :, None].repeat(self._input.steps, axis=2))
        for output, graph in self._outputs:
            answer = float(_probability(output, graph, features)[0])
            if output.example is not None and abs(answer - output.example) > _EXAMPLE_TOLERANCE:
                raise ModelError(
                    f"{output.graph} gives {answer:.3f} for the example, not {output.example:g}; "
                    "check the order of the inputs, their units, preprocess and column"
                )


def score(graph: Graph, features: Floats, column: int | None = None) -> Floats:
    """A column of the last output. Exported classifiers put the positive class in the last."""
    table = graph.outputs(features)[-1].reshape(len(features), -1)
    if (column or 0) >= table.shape[1]:
        raise ModelError(f"column is {column}, but the graph's are 0 to {table.shape[1] - 1}")
    return table[:, -1 if column is None else column].astype(np.float64)


def calibrated(calibration: Calibration, scores: Floats) -> Floats:
    return bounded(logistic(calibration.slope * scores + calibration.intercept))


def summed_hazard(probability: Floats, issues: Ints, count: int) -> Floats:
    """For each issue time, the logarithm of its regions' summed hazards; NaN if it has none."""
    total = np.bincount(issues, np.nan_to_num(-np.log1p(-bounded(probability))), count)
    return np.log(np.where(total > 0, total, np.nan))


def _probability(output: Output, graph: Graph, features: Floats) -> Floats:
    scores = score(graph, features, output.column)
    if np.isnan(scores).any():
        raise ModelError(f"{output.graph} gave NaN for inputs without a gap")
    return calibrated(output.calibration, scores) if output.calibration else scores


def _check_binding(name: str, graph: Graph, channels: list[str]) -> None:
    if (bound := graph.metadata.get(BINDING)) and bound.split() != channels:
        raise ModelError(
            f"{name} was exported for the inputs {bound}, but the manifest lists "
            f"{' '.join(channels)}; list them as they were exported"
        )


def _cell(targets: Targets, output: Output) -> tuple[int, int]:
    return targets.classes.index(output.flare_class), targets.windows.index(output.window)


def _ordered(probability: Floats) -> Floats:
    """No class likelier than a weaker one, though each was fitted on its own."""
    return np.minimum(probability, np.fmin.accumulate(probability, axis=1))
