"""A trained network that gives rates and sizes from named features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.errors import ModelError
from flared.domain.targets import NEXT_DAY, Targets
from flared.models.consensus.activity import Features
from flared.models.consensus.rates import SLOPES, SPANS, chance, expected_flares
from flared.models.folder import ModelFolder
from flared.models.manifest import RateNetworkEntry
from flared.models.pipeline import under
from flared.models.probability import bounded
from flared.plugin.runtime import Graph, Runtime
from flared.preprocess.conditional import ConditionalMeans

# Beyond this many deviations, a feature is more likely wrong than telling.
_CLIP = 5.0

# The forecast that drivers are measured on.
EXPLAINED = Targets.of(["M1"], [NEXT_DAY])


def as_matrix(features: Features, names: Sequence[str]) -> Floats:
    if unknown := [name for name in names if name not in features]:
        raise ModelError(f"this flared has no feature named {unknown[0]}; train the model again")
    return np.stack([features[name] for name in names], axis=1)


def topic(feature: str) -> str:
    return feature.partition(".")[0]


def network_inputs(matrix: Floats, names: Sequence[str], filler: ConditionalMeans) -> Floats:
    """Standardised features with their gaps filled, then the unknown share of each topic."""
    topics = np.array(list(map(topic, names)))
    members = topics[:, None] == np.unique(topics)
    unknown = np.isnan(matrix) @ (members / members.sum(axis=0))
    return np.hstack([filler.standardise(matrix).clip(-_CLIP, _CLIP), unknown], dtype=np.float32)


@dataclass(frozen=True)
class RateNetwork:
    features: Sequence[str]
    filler: ConditionalMeans
    graph: Graph
    dispersion: float

    @classmethod
    def load(
        cls, name: str, entry: RateNetworkEntry, folder: ModelFolder, runtime: Runtime
    ) -> Self:
        filler = ConditionalMeans(**under(f"{name}.", folder.arrays))
        return cls(
            entry.features, filler, runtime.load(folder.graphs[entry.graph]), entry.dispersion
        )

    def inputs(self, features: Features) -> Floats:
        return network_inputs(as_matrix(features, self.features), self.features, self.filler)

    def parameters(self, inputs: Floats) -> Floats:
        if not len(inputs):
            return np.empty((0, SPANS + SLOPES))
        return self.graph(inputs).astype(np.float64)

    def probability(self, parameters: Floats, targets: Targets) -> Floats:
        return bounded(chance(expected_flares(parameters, targets), self.dispersion))

    def effects(self, inputs: Floats) -> dict[str, Floats]:
        """For each topic, by how much it moves the logarithm of the expected number of flares,
        compared with typical values. A topic that is wholly unknown has no effect to report."""
        topics = np.array(list(map(topic, self.features)))

        def log_expected(values: Floats) -> Floats:
            return np.log(expected_flares(self.parameters(values), EXPLAINED)[:, 0, 0])

        actual, effects = log_expected(inputs), {}
        for place, name in enumerate(np.unique(topics), start=len(topics)):
            typical = inputs.copy()
            typical[:, np.flatnonzero(topics == name)] = 0
            effects[str(name)] = np.where(
                inputs[:, place] < 0.999, actual - log_expected(typical), 0
            )
        return effects
