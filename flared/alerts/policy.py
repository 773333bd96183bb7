"""When forecasts warn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from flared.config.alerts import AlertSettings
from flared.domain.alerts import time_in_id
from flared.domain.forecasts import ModelCard, Scope
from flared.domain.targets import FlareClass


@dataclass(frozen=True)
class Policy:
    """When to warn.

    Attributes:
        thresholds: The next-day probability that raises each level; an absent one never warns.
        clear_below: A level clears under this fraction of its threshold,
        hold: but no sooner than this long after it was raised.
        model: Named in the evidence.
    """

    thresholds: Mapping[Scope, Mapping[FlareClass, float]]
    clear_below: float = AlertSettings().clear_below
    hold: int = AlertSettings().hold
    model: str = ""

    @classmethod
    def of(cls, card: ModelCard, settings: AlertSettings, model: str) -> Self:
        """A model's own thresholds, under the operator's."""
        thresholds = {}
        for scope in {*card.alert_thresholds, *settings.thresholds}:
            chosen = {**card.alert_thresholds.get(scope, {}), **settings.thresholds.get(scope, {})}
            thresholds[scope] = {level: it for level, it in chosen.items() if it is not None}
        return cls(thresholds, settings.clear_below, settings.hold, model)

    def stamp(self, time: int) -> str:
        """A time as it stands in ids: the start of its period of ``hold``.

        Nothing ends within its hold, so it is unique. It is also the same for a second daemon or a
        restored one, whose cycles fall at other moments.
        """
        return time_in_id(time // self.hold * self.hold)
