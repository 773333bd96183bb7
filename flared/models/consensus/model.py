"""Runs the consensus model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.columns import Columns
from flared.domain.forecasts import (
    CLIMATOLOGY,
    HISTORY,
    SHARP,
    SHARP_AND_HISTORY,
    Answers,
    Prediction,
)
from flared.domain.targets import Targets
from flared.models.consensus.activity import LISTED, WEEK, Exposure, Features
from flared.models.consensus.disk_features import disk_features, region_totals
from flared.models.consensus.drivers import disk_drivers, region_drivers
from flared.models.consensus.network import EXPLAINED, RateNetwork
from flared.models.consensus.region_features import region_features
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
    numbered: Mask
    has_sharp: Mask
    has_history: Mask
    has_regions: Mask

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        exposure, recent = Exposure(snapshot), Columns.of(snapshot.flares(WEEK))
        has_sharp = snapshot.has_sharp()
        return cls(
            region_features(snapshot, exposure, recent),
            disk_features(snapshot, exposure, recent),
            snapshot.region_issues,
            snapshot.regions["noaa"].to_numpy() != "",
            has_sharp,
            exposure.is_current,
            has_sharp | (exposure.is_current & _flares_show_regions(snapshot, recent)),
        )

    def disk_with(self, region_rates: Floats) -> Features:
        """The disk's features, with what its regions add up to."""
        return self.disk | region_totals(region_rates, self.issues, self.numbered, self.has_regions)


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
        region_inputs = self._region.inputs(evidence.regions)
        region_rates = self._region.parameters(region_inputs)
        disk_inputs = self._disk.inputs(evidence.disk_with(region_rates))

        has_field = np.isfinite(evidence.regions["field.age"])
        region_basis = _basis(has_field, evidence.has_history[issues])
        regions = self._region.probability(region_rates, targets)
        regions[region_basis == CLIMATOLOGY] = np.nan
        disk = self._disk.probability(self._disk.parameters(disk_inputs), targets)
        disk = np.maximum(disk, strongest_region(regions, issues, len(disk)))

        m_chance = self._region.probability(region_rates, EXPLAINED)[:, 0, 0]
        return Prediction(
            disk=Answers(
                disk,
                _basis(evidence.has_sharp, evidence.has_history).tolist(),
                disk_drivers(snapshot, evidence.disk, m_chance, self._disk.effects(disk_inputs)),
            ),
            regions=Answers(
                regions,
                region_basis.tolist(),
                region_drivers(snapshot, evidence.regions, self._region.effects(region_inputs)),
            ),
        )


def _flares_show_regions(snapshot: Snapshot, recent: Columns) -> Mask:
    """Without SHARP data or summaries, regions are known only if flares are getting numbers."""
    flares, count = recent.rows(recent["flux"] >= LISTED), len(snapshot.issue_times)
    numbered = np.bincount(flares["sample"], flares["noaa"] > 0, count)
    return snapshot.has_summary() | (4 * numbered >= np.bincount(flares["sample"], minlength=count))


def _basis(has_sharp: Mask, has_history: Mask) -> np.ndarray:
    return np.array([CLIMATOLOGY, HISTORY, SHARP, SHARP_AND_HISTORY])[2 * has_sharp + has_history]
