"""Fits the consensus model: the regions first, then the disk on top of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.domain.targets import Targets
from flared.domain.times import DAY
from flared.forecast.batches import batches
from flared.models.consensus.activity import Features
from flared.models.consensus.model import Evidence
from flared.models.consensus.network import RateNetwork, as_matrix, network_inputs
from flared.models.folder import ModelFolder
from flared.models.manifest import ConsensusManifest, RateNetworkEntry
from flared.preprocess.conditional import ConditionalMeans
from flared.snapshot.snapshot import Snapshot
from flared.train.consensus.descent import Examples, NetworkSettings, fit_network
from flared.train.recipe import ConsensusRecipe
from flared.train.workshop import Workshop
from flared.verify import faults
from flared.verify.outcomes import Outcomes

TARGETS = Targets.of(
    ["C1", "C1.5", "C3", "C6", "M1", "M2", "M5", "X1", "X3"],
    ["0h-6h", "0h-24h", "2h-26h", "24h-48h", "48h-72h", "72h-168h"],
)
HORIZON = max(window.end for window in TARGETS.windows)

# Beside the clean history, each stretch is seen once more with faults, each with this chance.
_FAULTS = {
    faults.late_regions: 0.4,
    faults.no_regions: 0.15,
    faults.patchy_sharp: 0.5,
    faults.merged_patches: 0.2,
    faults.no_sharp: 0.25,
    faults.no_summaries: 0.5,
    faults.flare_outages: 0.3,
    faults.no_flares: 0.12,
}
_STRETCH = 30 * DAY
_WELL_KEPT = 0.9
_RECENTLY = 90 * DAY
_NEW_INSTALLS = 0.3
_FILLER_SAMPLES = 30_000


@dataclass(frozen=True)
class _Batch:
    times: Ints
    evidence: Evidence
    disk_labels: Floats
    region_labels: Floats
    numbered_share: Floats

    @classmethod
    def of(cls, snapshot: Snapshot, outcomes: Outcomes) -> Self:
        return cls(
            snapshot.issue_times,
            Evidence.of(snapshot),
            outcomes.labels(snapshot.disks, TARGETS).astype(np.float32),
            outcomes.labels(snapshot.regions, TARGETS).astype(np.float32),
            _numbered_share(outcomes.flares, snapshot.issue_times)[snapshot.region_issues],
        )


class ConsensusTrainer:
    """Works out features and labels once, for any number of fits."""

    def __init__(self, recipe: ConsensusRecipe, workshop: Workshop, times: Ints) -> None:
        self._recipe, self._runtime = recipe, workshop.context.runtime
        self._batches: list[_Batch] = []
        advance = workshop.progress(f"Reading history for {recipe.name}", len(times))
        for batch in batches(times):
            first, last = int(batch[0]), int(batch[-1])
            history = workshop.store.history(first, last)
            outcomes = Outcomes(workshop.store, first - _RECENTLY, last + HORIZON)
            self._batches.append(_Batch.of(Snapshot(history, batch), outcomes))
            for stretch in np.split(batch, np.flatnonzero(np.diff(batch // _STRETCH)) + 1):
                random = np.random.default_rng([recipe.seed, stretch[0]])
                chosen = [fault for fault, odds in _FAULTS.items() if random.random() < odds]
                condition = faults.Condition(chosen, new_install=random.random() < _NEW_INSTALLS)
                self._batches.append(_Batch.of(condition.snapshot(history, stretch), outcomes))
            advance(len(batch))
        self.sample_times = times

    def fit(self, start: int, end: int) -> ModelFolder:
        """A model that has seen no outcome outside the period."""

        def inside(times: Ints) -> Mask:
            return (start <= times) & (times + HORIZON <= end)

        parts = [batch for batch in self._batches if inside(batch.times).any()]
        if not parts:
            raise ModelError("the period must be longer than the week that is forecast")
        region, region_graph = self._network(
            _joined([it.evidence.regions for it in parts]),
            np.concatenate([it.region_labels for it in parts]),
            np.concatenate([it.numbered_share for it in parts]),
            np.concatenate([inside(it.times)[it.evidence.issues] for it in parts]),
            self._recipe.region,
        )
        features = _joined([_with_totals(it.evidence, region) for it in parts])
        wanted = np.concatenate([inside(it.times) for it in parts])
        labels = np.concatenate([it.disk_labels for it in parts])
        disk, disk_graph = self._network(
            features, labels, np.ones(labels.shape[:2], np.float32), wanted, self._recipe.disk
        )
        networks = {"region": region, "disk": disk}
        entries = {
            name: RateNetworkEntry(
                graph=f"{name}.onnx", features=list(it.features), dispersion=it.dispersion
            )
            for name, it in networks.items()
        }
        return ModelFolder(
            ConsensusManifest(method="consensus", region=entries["region"], disk=entries["disk"]),
            {"region.onnx": region_graph, "disk.onnx": disk_graph},
            {
                f"{name}.{part}": array
                for name, network in networks.items()
                for part, array in vars(network.filler).items()
            },
        )

    def _network(
        self,
        features: Features,
        labels: Floats,
        seen: Floats,
        wanted: Mask,
        settings: NetworkSettings,
    ) -> tuple[RateNetwork, bytes]:
        wanted = wanted & np.isfinite(labels).any(axis=(1, 2))
        if not np.nansum(labels[wanted]):
            raise ModelError("the period has no flares with region numbers to learn from")
        names = list(features)
        matrix = as_matrix(features, names)[wanted]
        filler = ConditionalMeans.fit(matrix[:: len(matrix) // _FILLER_SAMPLES + 1])
        examples = Examples(
            network_inputs(matrix, names, filler), labels[wanted], seen[wanted], TARGETS
        )
        graph = fit_network(examples, settings, self._recipe.seed)
        return RateNetwork(names, filler, self._runtime.load(graph), settings.dispersion), graph


def _with_totals(evidence: Evidence, region: RateNetwork) -> Features:
    rates = region.parameters(region.inputs(evidence.regions))
    return evidence.disk_with(rates)


def _joined(parts: list[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _numbered_share(flares: pd.DataFrame, times: Ints) -> Floats:
    """Shaped (times, classes): the share of recent flares with a region, over a well-kept list's.

    Before 2003 only half have one. Knowing that keeps those years from teaching that regions are
    quiet. A class with few flares leans on the next weaker one, with a little added.
    """
    shares, share = [], np.full(len(times), _WELL_KEPT)
    for flare_class in TARGETS.classes:
        listed = flares[flares["flux"] >= flare_class.flux]
        first, stop = np.searchsorted(listed["time"], [times - _RECENTLY, times])
        numbered = np.append(0, np.cumsum(listed["noaa"] > 0))
        share = (numbered[stop] - numbered[first] + 10 * share) / (stop - first + 10)
        shares.append(np.minimum(share / _WELL_KEPT, 1))
        share += 0.15 * (1 - share)
    return np.stack(shares, axis=1).astype(np.float32)
