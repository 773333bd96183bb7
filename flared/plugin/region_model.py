"""The simplest way to write a model: one probability at a time."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from numbers import Real
from typing import Any

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.errors import ModelError
from flared.domain.forecasts import Answers, ModelCard, Prediction, Scope
from flared.domain.targets import FlareClass, Targets, Window
from flared.domain.times import parse_time
from flared.plugin.models import ModelContext
from flared.plugin.regions import Region, regions_of
from flared.snapshot.snapshot import Snapshot


class RegionModel(ABC):
    """Derive from it, write ``probability``, and register the class.

    Attributes:
        options: The keys under ``models.<name>`` in the configuration.
        basis: A word for the evidence used, shown with each forecast.
        calibrated: Whether its probabilities can be taken at face value. Only then can it alert.
        trained_on: The period whose outcomes it has seen, as ``("2010-05-01", "2016-01-01")``.
        alert_thresholds: The next-day probabilities that warn, as ``{"disk": {"M5": 0.3}}``.
        lorentz_steps: Of how many of a region's SHARP records it reads the Lorentz parameters.
    """

    options: Mapping[str, Any] = {}
    basis = "plugin"
    calibrated = False
    trained_on: tuple[str, str] | None = None
    alert_thresholds: Mapping[Scope, Mapping[str, float]] = {}
    lorentz_steps = 0

    def __init__(self, context: ModelContext | None = None) -> None:
        self.options = context.options if context else {}

    @abstractmethod
    def probability(self, region: Region, flare_class: FlareClass, window: Window) -> float | None:
        """The chance of a flare of this class or stronger within the window, or None to decline."""

    def disk_probability(
        self, regions: Sequence[Region], flare_class: FlareClass, window: Window
    ) -> float | None:
        """By default, the chance that any answered region flares, taking them as independent."""
        chances = [self._answer(it, flare_class, window) for it in regions]
        answered = [it for it in chances if it is not None]
        return 1 - math.prod(1 - it for it in answered) if answered else None

    @property
    def card(self) -> ModelCard:
        """flared gives a drop-in its version, and takes the description from the docstring."""
        period = self.trained_on and (
            parse_time(self.trained_on[0]),
            parse_time(self.trained_on[1]),
        )
        thresholds = {
            scope: {FlareClass.parse(level): it for level, it in levels.items()}
            for scope, levels in self.alert_thresholds.items()
        }
        description = (type(self).__doc__ or "").strip().partition("\n")[0]
        return ModelCard(
            "", description, self.calibrated, period, thresholds, lorentz_steps=self.lorentz_steps
        )

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        regions = regions_of(snapshot)
        disks: list[list[Region]] = [[] for _ in snapshot.issue_times]
        for issue, region in zip(snapshot.region_issues, regions, strict=True):
            disks[issue].append(region)
        # The disk asks for each region's answer again, and must get the same one at no cost.
        self._answers: dict[object, float | None] = {}
        try:
            own = _table([partial(self._answer, it) for it in regions], targets)
            disk = _table([partial(self.disk_probability, it) for it in disks], targets)
        finally:
            del self._answers
        return Prediction(Answers(disk, self.basis), Answers(own, self.basis))

    def _answer(self, region: Region, flare_class: FlareClass, window: Window) -> float | None:
        answers, key = getattr(self, "_answers", {}), (id(region), flare_class, window)
        if key not in answers:
            answers[key] = _checked(self.probability(region, flare_class, window))
        return answers[key]


def _table(
    askers: Sequence[Callable[[FlareClass, Window], float | None]], targets: Targets
) -> Floats:
    cells = list(product(targets.classes, targets.windows))
    answers = [_checked(ask(*cell)) for ask in askers for cell in cells]
    return np.array(answers, np.float64).reshape(len(askers), *targets.shape)


def _checked(answer: object) -> float | None:
    """In an array NaN declines, but here it can only be a slip."""
    if answer is None:
        return None
    if not isinstance(answer, float | Real) or not 0 <= float(answer) <= 1:
        raise ModelError(
            f"it gave {answer!r:.60} as a probability; "
            "return a number from 0 to 1, or None to decline"
        )
    return float(answer)
