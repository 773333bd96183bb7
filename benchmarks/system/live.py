"""The daemon's cycle, in this process and on a clock that the benchmark sets."""

from dataclasses import dataclass

from benchmarks.harness.cases import Bench
from flared.config.settings import Settings
from flared.forecast.cycle import Forecaster
from flared.plugin.registry import Registry
from flared.store.state import State


@dataclass
class SetClock:
    now: int

    def __call__(self) -> float:
        return self.now


class LiveCycle:
    """Takes an issue time, reads the store, runs the default models and stores their forecasts."""

    def __init__(self, state: State, clock: SetClock, bench: Bench) -> None:
        self.settings = Settings.model_construct(state_dir=state.folder, device=bench.device)
        self._forecaster, self._clock = Forecaster(self.settings, Registry.built_in(), state), clock

    def __call__(self, now: int) -> int:
        self._clock.now = now
        self._forecaster.issue_shadows(self._forecaster.issue_official())
        return now
