"""Made-up forecasts and alerts, as the daemon would have stored them."""

import numpy as np
import pandas as pd

from flared.domain.alerts import Alert
from flared.domain.forecasts import Forecasts
from flared.domain.targets import FlareClass, Targets

TARGETS = Targets.of(["C1", "M1", "M5", "X1"], ["0h-24h", "24h-48h"])


def disk(chance=0.8, **changes):
    return region(0, "", chance, np.nan, np.nan, scope="disk", **changes)


def region(harp, noaa="", chance=0.4, latitude=10.0, longitude=20.0, **changes):
    names = {"scope": "region", "nrt": 1, "harp": harp, "noaa": noaa}
    place = {"latitude": latitude, "longitude": longitude}
    return {**names, **place, "basis": "sharp+history", "drivers": (), "chance": chance, **changes}


def issue(state, *samples, model="consensus", at=None, targets=TARGETS):
    """Each sample's chance halves with each class, and loses a tenth with each window."""
    at = at or int(state.clock())
    described = pd.DataFrame(samples, columns=list(disk())).assign(issued_at=at)
    classes, windows = np.indices(targets.shape)
    chances = described.pop("chance").to_numpy(float)[:, None, None]
    probability = (chances * 0.5**classes * 0.9**windows).round(6)
    state.forecasts.save(at, Forecasts(model, "1", targets, described, probability))


def announce(state, name, text="A flare."):
    level, now = FlareClass.parse("M5"), int(state.clock())
    alert = Alert(name, name, name, "observed", "resolved", level, now, text)
    state.alerts.save([], [alert], lambda alert: [])
