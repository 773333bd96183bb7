"""Runs the consensus model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from flared.domain.arrays import Ints, Mask
from flared.domain.forecasts import (
    CLIMATOLOGY,
    HISTORY,
    SHARP,
    SHARP_AND_HISTORY,
    Answers,
    Prediction,
)
from flared.domain.targets import Targets
from flared.models.consensus.activity import Exposure
from flared.models.consensus.disk_features import disk_features, region_totals
from flared.models.consensus.network import RateNetwork
from flared.models.consensus.region_features import Features, region_features
from flared.models.folder import ModelFolder
from flared.models.manifest import ConsensusManifest
from flared.models.probability import strongest_region
from flared.plugin.models import ModelContext
from flared.snapshot.snapshot import Snapshot


@dataclass(frozen=True)
class Evidence:
    """Everything that the model reads from a snapshot."""

    regions: Features
    disk: Features
    issues: Ints
    has_sharp: Mask
    has_history: Mask

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        exposure = Exposure(snapshot)
        disk = disk_features(snapshot, exposure)
        return cls(
            region_features(snapshot, exposure),
            disk,
            snapshot.region_issues,
            snapshot.has_sharp(),
            np.isfinite(disk["flares.c.12h"]),
        )

    @property
    def has_regions(self) -> Mask:
        """For each issue time, whether enough is known to say which regions matter."""
        return self.has_sharp | self.has_history


class Consensus:
    def __init__(
        self, manifest: ConsensusManifest, folder: ModelFolder, context: ModelContext
    ) -> None:
        self.card = folder.card
        self._region = RateNetwork.load("region", manifest.region, folder, context.runtime)
        self._disk = RateNetwork.load("disk", manifest.disk, folder, context.runtime)

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        evidence = Evidence.of(snapshot)
        issues = evidence.issues
        region_rates = self._region.parameters(self._region.inputs(evidence.regions))
        totals = region_totals(region_rates, issues, evidence.has_regions)
        disk_rates = self._disk.parameters(self._disk.inputs(evidence.disk | totals))

        region_basis = _basis(
            np.isfinite(evidence.regions["field.age"]), evidence.has_history[issues]
        )
        regions = self._region.probability(region_rates, targets)
        regions[region_basis == CLIMATOLOGY] = np.nan
        disk = self._disk.probability(disk_rates, targets)
        disk = np.maximum(disk, strongest_region(regions, issues, len(disk)))
        return Prediction(
            Answers(disk, _basis(evidence.has_sharp, evidence.has_history).tolist()),
            Answers(regions, region_basis.tolist()),
        )


def _basis(has_sharp: Mask, has_history: Mask) -> np.ndarray:
    return np.array([CLIMATOLOGY, HISTORY, SHARP, SHARP_AND_HISTORY])[2 * has_sharp + has_history]
