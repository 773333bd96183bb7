"""What models answer, and what flared issues."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.columns import Columns
from flared.domain.magnetograms import ImageNeed
from flared.domain.targets import FlareClass, Targets, Window

Scope = Literal["disk", "region"]

SHARP_AND_HISTORY = "sharp+history"
HISTORY = "history"
SHARP = "sharp"
CLIMATOLOGY = "climatology"

# Starts a driver that is a language model's own words.
MODEL_WRITTEN = "Model-written: "

# What a forecast is about. ``harp`` is 0 and ``noaa`` is empty where there is none.
SAMPLE_COLUMNS = ("issued_at", "scope", "nrt", "harp", "noaa", "latitude", "longitude")


@dataclass(frozen=True)
class Answers:
    """A model's answers for one scope.

    Attributes:
        probability: Shaped (samples, classes, windows). NaN declines to answer.
        basis: The kind of evidence used: one word for all samples, or one for each.
        drivers: For each sample, its main reasons in words.
    """

    probability: Floats
    basis: str | Sequence[str]
    drivers: Sequence[Sequence[str]] | None = None


@dataclass(frozen=True)
class Prediction:
    """Answers for a snapshot's issue times (``disk``) and for its ``regions``."""

    disk: Answers | None = None
    regions: Answers | None = None


PROFILE_LEVELS = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98)


@dataclass(frozen=True)
class InputProfile:
    """What the inputs of some period were like. What was too scarce to describe is left out.

    Attributes:
        quantiles: Of each SHARP keyword's magnitude where it is not zero, at ``PROFILE_LEVELS``.
        missing: For each keyword, the share of records that lack it.
        flares_with_region: The share of flares that have a region number.
    """

    quantiles: Mapping[str, tuple[float, ...]]
    missing: Mapping[str, float]
    flares_with_region: float | None = None


@dataclass(frozen=True)
class ModelCard:
    """What a model says of itself.

    Attributes:
        version: Names the exact code or weights; stored with each forecast.
        calibrated: Whether its probabilities can be taken at face value.
        trained_on: The start and end of the period whose outcomes it has seen.
        unseen: Stretches of that period for which it had no data.
        alert_thresholds: For each scope and alert level, the next-day probability that warns.
        training_inputs: What it was trained on, to measure drift against.
        images: The magnetograms that it reads.
        every: The seconds between its forecasts, if it is too slow for each cycle.
        lorentz_steps: Of how many of a region's SHARP records it reads the Lorentz parameters,
            which the daemon then works out from images.
    """

    version: str
    description: str = ""
    calibrated: bool = False
    trained_on: tuple[int, int] | None = None
    alert_thresholds: Mapping[Scope, Mapping[FlareClass, float]] = field(default_factory=dict)
    training_inputs: InputProfile | None = None
    unseen: tuple[tuple[int, int], ...] = ()
    images: ImageNeed | None = None
    every: int | None = None
    lorentz_steps: int = 0

    def has_seen(self, start: int, end: int) -> bool:
        """Whether it is known to have been trained on outcomes from any part of a period."""
        if not self.trained_on or end <= self.trained_on[0] or self.trained_on[1] <= start:
            return False
        return not any(first <= start and end <= last for first, last in self.unseen)


@dataclass(frozen=True)
class Outlook:
    """One model's forecast for the disk or one region, at one issue time."""

    issued_at: int
    scope: Scope
    harp: int | None
    noaa: tuple[int, ...]
    latitude: float
    longitude: float
    basis: str
    drivers: tuple[str, ...]
    probabilities: Mapping[tuple[FlareClass, Window], float]
    nrt: bool = True
    # For alerts: the levels that a promoted model decides in this one's place, with its outlook.
    promoted: Mapping[FlareClass, "Outlook"] = field(default_factory=dict)

    @property
    def subject(self) -> str:
        """What a forecaster would call it."""
        if self.scope == "disk":
            return "the disk"
        return f"AR {'/'.join(map(str, self.noaa))}" if self.noaa else f"HARP {self.harp}"


@dataclass(frozen=True)
class Forecasts:
    """One model's forecasts for a batch of samples.

    Attributes:
        samples: ``SAMPLE_COLUMNS``, ``basis`` and ``drivers``, in order of issue time.
        probability: Shaped (samples, classes, windows), with NaN where there is no answer.
    """

    model: str
    version: str
    targets: Targets
    samples: pd.DataFrame
    probability: Floats

    def select(self, targets: Targets) -> Self:
        """The answers for some of the targets."""
        probability = self.targets.pick(self.probability, targets)
        return replace(self, targets=targets, probability=probability)

    def outlooks(self) -> Iterator[Outlook]:
        cells = [(it, window) for it in self.targets.classes for window in self.targets.windows]
        rows = self.probability.reshape(-1, len(cells)).tolist()
        for sample, answers in zip(Columns.of(self.samples).records(), rows, strict=True):
            yield Outlook(
                issued_at=sample["issued_at"],
                scope=sample["scope"],
                harp=sample["harp"] or None,
                nrt=bool(sample["nrt"]),
                noaa=tuple(map(int, sample["noaa"].split())),
                latitude=sample["latitude"],
                longitude=sample["longitude"],
                basis=sample["basis"],
                drivers=tuple(sample["drivers"]),
                probabilities={
                    cell: it for cell, it in zip(cells, answers, strict=True) if not math.isnan(it)
                },
            )


@dataclass(frozen=True)
class Issued:
    """Forecasts, with the card of the model that made them."""

    forecasts: Forecasts
    card: ModelCard
