"""When forecasts warn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from flared.config.alerts import AlertSettings
from flared.domain.alerts import time_in_id
from flared.domain.forecasts import ModelCard, Outlook, Scope
from flared.domain.targets import FlareClass


@dataclass(frozen=True)
class Policy:
    """When to warn.

    Attributes:
        thresholds: The next-day probability that raises each level; an absent one never warns.
        clear_below: A level clears under this fraction of its threshold,
        hold: but no sooner than this long after it was raised.
        model: Named in the evidence.
        promoted: That of an official model, which decides where it has an answer and a threshold.
    """

    thresholds: Mapping[Scope, Mapping[FlareClass, float]]
    clear_below: float = AlertSettings().clear_below
    hold: int = AlertSettings().hold
    model: str = ""
    promoted: "Policy | None" = None

    @classmethod
    def of(cls, card: ModelCard, settings: AlertSettings, model: str) -> Self:
        """A model's own thresholds, under the operator's."""
        thresholds = {}
        for scope in {*card.alert_thresholds, *settings.thresholds}:
            chosen = {**card.alert_thresholds.get(scope, {}), **settings.thresholds.get(scope, {})}
            thresholds[scope] = {level: it for level, it in chosen.items() if it is not None}
        return cls(thresholds, settings.clear_below, settings.hold, model)

    def judge(self, outlook: Outlook, level: FlareClass) -> tuple[Outlook, "Policy"]:
        """Whose outlook decides a level, and under whose policy."""
        if self.promoted and level in outlook.promoted:
            return outlook.promoted[level], self.promoted
        return outlook, self

    def levels(self, scope: Scope) -> set[FlareClass]:
        """Those that can warn."""
        return {
            *self.thresholds.get(scope, {}),
            *(self.promoted.levels(scope) if self.promoted else ()),
        }

    def threshold(self, outlook: Outlook, level: FlareClass) -> float:
        return self.judge(outlook, level)[1].thresholds.get(outlook.scope, {}).get(level, math.inf)

    def stamp(self, time: int) -> str:
        """A time as it stands in ids: the start of its period of ``hold``.

        Nothing ends within its hold, so it is unique. It is also the same for a second daemon or a
        restored one, whose cycles fall at other moments.
        """
        return time_in_id(time // self.hold * self.hold)
