"""The forecast that is issued at 22:00, to be set beside SWPC's."""

import pandas as pd
import pytest

from flared.config.settings import Settings
from flared.domain.tables import REGIONS, Records
from flared.domain.targets import SWPC_TARGETS
from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from flared.forecast.cycle import Forecaster
from flared.plugin.registry import Registry
from flared.store.observations import END_OF_TIME

TEN_PM = parse_time("2026-04-20T22:00Z")


@pytest.fixture
def cycle_at(state, clock):
    forecaster = Forecaster(
        Settings(state_dir=state.folder, device="cpu"), Registry.built_in(), state
    )

    def run(time):
        clock.now = time
        forecaster.issue_shadows(forecaster.issue_official())
        return list(state.forecasts.between(0, END_OF_TIME, "daily"))

    return run


def test_every_model_issues_it_once_between_22_and_midnight(cycle_at):
    assert cycle_at(TEN_PM - 1) == []
    daily = cycle_at(TEN_PM + 7 * MINUTE)
    assert sorted(it.model for it in daily) == ["consensus", "seminer", "svm-vstat", "tsf-ts"]
    assert {it.targets for it in daily} == {SWPC_TARGETS}
    [consensus] = [it for it in daily if it.model == "consensus"]
    assert consensus.samples["issued_at"].tolist() == [TEN_PM]
    assert len(cycle_at(TEN_PM + 19 * MINUTE)) == len(daily)
    assert len(cycle_at(TEN_PM + DAY)) == 2 * len(daily)


def test_a_day_that_was_missed_is_not_made_up_after_midnight(cycle_at):
    assert cycle_at(TEN_PM + 2 * HOUR) == []


def test_it_does_not_see_what_arrived_after_22(cycle_at, state, clock, monkeypatch):
    seen = []
    history = state.observations.history
    monkeypatch.setattr(
        state.observations, "history", lambda *span: seen.append(history(*span)) or seen[-1]
    )
    clock.now = TEN_PM + MINUTE
    summary = {"time": [TEN_PM - 22 * HOUR], "noaa": 14420, "area": 300.0}
    state.observations.receive(Records(REGIONS, pd.DataFrame(summary)))
    cycle_at(TEN_PM + 5 * MINUTE)
    assert [len(it.regions) for it in seen] == [1, 0]
