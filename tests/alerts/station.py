"""A real store and alerter, driven as the daemon drives them, with made-up flux and forecasts."""

import numpy as np
import pandas as pd

from flared.alerts.alerter import Alerter
from flared.config.settings import Settings
from flared.domain.alerts import LEVELS
from flared.domain.forecasts import SHARP_AND_HISTORY, Forecasts, ModelCard
from flared.domain.tables import FLUX, Records
from flared.domain.targets import ALERT_TARGETS
from flared.domain.times import MINUTE
from flared.plugin.registry import Registry
from flared.store.state import State
from tests.support import NOON, FakeClock

C1, M5, X1 = LEVELS
THRESHOLDS = {"disk": {C1: 0.8, M5: 0.3, X1: 0.2}, "region": {M5: 0.3, X1: 0.2}}

# Flux in units of C1, one value a minute.
QUIET = [0.5] * 30
X_FLARE = [0.6, 0.9, 2, 8, 30, 70, 130, 200, 190, 160, 120, 90, 60, 30, 10, 4, 2, 1, 0.6]
C_FLARE = [0.6, 0.9, 1.8, 3, 2.6, 2, 1.4, 0.9, 0.6]

FEED_DELAY = 4 * MINUTE


def disk(c=0.0, m=0.0, x=0.0, basis=SHARP_AND_HISTORY, drivers=()):
    place = {"latitude": np.nan, "longitude": np.nan}
    nameless = {"scope": "disk", "nrt": 0, "harp": 0, "noaa": ""}
    return {**nameless, **place, "basis": basis, "drivers": drivers, "answers": (c, m, x)}


def region(harp=0, noaa="", longitude=0.0, nrt=1, **answers):
    names = {"scope": "region", "nrt": nrt, "harp": harp, "noaa": noaa}
    return {**disk(**answers), **names, "longitude": longitude}


def forecasts(issued_at, *rows):
    samples = pd.DataFrame(rows).assign(issued_at=issued_at)
    probability = np.array(samples.pop("answers").tolist())[:, :, None]
    return Forecasts("made-up", "1", ALERT_TARGETS, samples, probability)


def brief(messages):
    return [f"{it['state']} {it['class']}" for it in messages]


class Station:
    def __init__(self, folder, sinks, *, now=NOON, registry=None, simulated=False, **alerts):
        self.clock = FakeClock(now)
        self.state = State(folder, self.clock)
        settings = Settings(state_dir=folder, alerts={"sinks": sinks, **alerts})
        self.alerter = Alerter(
            settings, registry or Registry.built_in(), self.state, simulated=simulated
        )
        self.minute = now // MINUTE * MINUTE - FEED_DELAY

    @property
    def messages(self):
        return self.state.alerts.recent(10_000)[::-1]

    @property
    def health(self):
        return self.alerter.sink_health()[-1]

    def receive(self, first, values, satellite=18):
        times = first + MINUTE * np.arange(len(values))
        rows = {"time": times, "satellite": satellite, "long": np.array(values, float) / 1e6}
        self.state.observations.receive(Records(FLUX, pd.DataFrame(rows)))

    def poll(self, values):
        """Let one minute pass for each value, and then fetch them all."""
        self.clock.now += MINUTE * len(values)
        self.receive(self.minute + MINUTE, values)
        self.minute += MINUTE * len(values)
        self.alerter.on_flux()

    def follow(self, values):
        for value in values:
            self.poll([value])

    def cycle(self, *rows, after=0):
        self.clock.now += after
        card = ModelCard("1", alert_thresholds=THRESHOLDS)
        self.alerter.on_forecast(forecasts(int(self.clock.now), *rows), card)
