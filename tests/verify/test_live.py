import itertools

import pandas as pd
import pytest

from flared.config.settings import RetentionSettings
from flared.domain.forecasts import ModelCard
from flared.domain.tables import FLUX, SHARP, SWPC_FORECASTS, Coverage, Records
from flared.domain.targets import SWPC_TARGETS, Targets
from flared.domain.times import DAY, HOUR, MINUTE
from flared.service.verifier import Verifier
from flared.store.retention import prune
from flared.verify.live import due_days, score_day
from tests.support import NOON
from tests.support.scoring import DISK, cover, flare, forecast, number_flare, scored

PAST = NOON - 30 * DAY
M_DISK = ("a", "disk", "M1", "0h-24h")
M_REGION = ("a", "region", "M1", "0h-24h")


def counts(standing):
    return standing.own.samples, standing.own.events


def test_a_window_waits_for_a_flare_that_is_listed_only_once_it_has_ended(state, clock):
    def poll_until(time):
        while clock.now < time:
            clock.now += 20 * MINUTE
            state.observations.receive_coverage(Coverage(NOON - DAY, clock.now))

    forecast(state, "a", NOON, {DISK: 0.4})
    poll_until(NOON + DAY + HOUR)
    assert scored(state) == {}

    flare(state, NOON + DAY - MINUTE)
    poll_until(NOON + DAY + 2 * HOUR)
    assert counts(scored(state)[M_DISK]) == (1, 1)


@pytest.mark.parametrize(("peak", "events"), [(-1, 0), (0, 1), (DAY - 1, 1), (DAY, 0)])
def test_a_window_holds_its_start_and_not_its_end(state, peak, events):
    cover(state, PAST - DAY, NOON)
    forecast(state, "a", PAST, {DISK: 0.4})
    flare(state, PAST + peak)
    assert counts(scored(state)[M_DISK]) == (1, events)


def test_a_window_without_coverage_is_unscored_until_history_is_imported(state):
    forecast(state, "a", PAST, {DISK: 0.4})
    cover(state, PAST, PAST + 10 * HOUR)
    cover(state, PAST + 11 * HOUR, NOON)
    flare(state, PAST + HOUR)
    assert scored(state) == {}
    assert due_days(state) == []

    cover(state, PAST + 10 * HOUR, PAST + 11 * HOUR)
    assert counts(scored(state)[M_DISK]) == (1, 1)


def test_a_list_that_misses_small_flares_scores_only_the_large(state):
    forecast(state, "a", PAST, {DISK: 0.4}, Targets.of(["C1", "M1"], ["0h-24h"]))
    state.observations.load_coverage(Coverage(PAST, NOON, min_flux=1.43e-6))
    assert list(scored(state)) == [M_DISK]


def test_a_late_region_number_and_a_revised_class_redo_the_day(state, clock):
    cover(state, PAST, NOON)
    forecast(state, "a", PAST, {DISK: 0.5, (1, "14001"): 0.4, (2, "14002"): 0.1})
    flare(state, PAST + 20 * HOUR)
    assert counts(scored(state)[M_REGION]) == (2, 0)

    number_flare(state, PAST + 20 * HOUR, 14001)
    assert scored(state)[M_REGION].own.skill.value == pytest.approx(1 - (0.36 + 0.01) / 2 / 0.25)

    clock.now += MINUTE
    flare(state, PAST + 20 * HOUR, flux=9e-6)
    assert [counts(scored(state)[it]) for it in (M_DISK, M_REGION)] == [(1, 0), (2, 0)]


def test_an_unnumbered_patch_stands_apart_and_gets_its_flare_with_its_number(state):
    cover(state, PAST, NOON)
    forecast(state, "a", PAST, {(1, "14001"): 0.4, (2, ""): 0.1, (3, ""): 0.1})
    flare(state, PAST + HOUR, noaa=14002)
    unnumbered = ("a", "unnumbered", "M1", "0h-24h")
    assert counts(scored(state)[unnumbered]) == (2, 0)

    record = {"time": PAST + 3 * DAY, "nrt": 1, "harp": 2, "noaa": "14002"}
    state.observations.receive(Records(SHARP, pd.DataFrame([record])))
    assert [counts(scored(state)[it]) for it in (unnumbered, M_REGION)] == [(2, 1), (1, 0)]


def test_a_window_longer_than_the_defaults_is_redone_to_its_end(state):
    cover(state, PAST, NOON)
    forecast(state, "a", PAST, {DISK: 0.4}, Targets.of(["M1"], ["0h-480h"]))
    assert counts(scored(state)["a", "disk", "M1", "0h-480h"]) == (1, 0)
    flare(state, PAST + 19 * DAY)
    assert counts(scored(state)["a", "disk", "M1", "0h-480h"]) == (1, 1)


def test_swpc_is_scored_on_its_last_word_before_each_day_began(state, clock):
    issued_at = PAST + 10 * HOUR

    def publish(at, probability):
        clock.now = at
        rows = {"time": issued_at, "lead_day": [1, 2], "p_m": probability}
        state.observations.receive(Records(SWPC_FORECASTS, pd.DataFrame(rows)))

    publish(issued_at - 5 * HOUR, 0.1)
    publish(issued_at + HOUR, 0.2)
    publish(issued_at + 2 * HOUR, 0.9)
    clock.now = NOON
    cover(state, PAST, NOON)
    forecast(state, "a", issued_at, {DISK: 0.4, (1, "14001"): 0.3}, SWPC_TARGETS, "daily")
    said = {key[1:]: it.calibration.expected for key, it in scored(state).items() if "swpc" in key}
    assert said == {("disk", "M1", "2h-26h"): 0.2, ("disk", "M1", "26h-50h"): 0.9}


def test_settled_days_are_left_alone(state):
    cover(state, PAST, NOON)
    forecast(state, "a", PAST, {DISK: 0.4})
    scored(state)
    revision = state.verification.revision()
    flare(state, NOON - HOUR)
    assert due_days(state) == []

    flare(state, PAST - DAY)
    assert len(due_days(state)) == 1
    scored(state)
    assert (due_days(state), state.verification.revision()) == ([], revision)


def test_a_change_during_another_process_s_scoring_is_not_lost(state):
    cover(state, PAST, NOON)
    forecast(state, "a", PAST, {DISK: 0.4})
    (day,) = due_days(state)
    flare(state, PAST + HOUR)
    due_days(state)
    score_day(state, day)
    assert len(due_days(state)) == 1


@pytest.mark.parametrize("kind", ["forecasts", "observations"])
def test_tallies_outlive_what_retention_deletes(state, kind):
    long_ago = NOON - 200 * DAY
    cover(state, long_ago, NOON)
    state.observations.receive(Records(FLUX, pd.DataFrame([{"time": NOON, "satellite": 18}])))
    for hour in (0, 4):
        forecast(state, "a", long_ago + hour * HOUR, {DISK: 0.4})
    flare(state, long_ago + HOUR)
    assert counts(scored(state)[M_DISK]) == (2, 1)

    assert prune(state, RetentionSettings.model_validate({kind: "199d22h"}))
    flare(state, long_ago + 5 * HOUR, flux=1e-6)
    assert counts(scored(state)[M_DISK]) == (2, 1)


def test_a_day_of_very_many_cycles_adds_up(state):
    cover(state, PAST, NOON)
    with state.database.writing():
        for second in range(600):
            forecast(state, "a", PAST + second, {DISK: 0.25})
    flare(state, PAST + 149)
    standing = scored(state)[M_DISK]
    assert counts(standing) == (600, 150)
    assert (standing.own.event_days, standing.own.skill.value) == (0.25, pytest.approx(0))
    assert standing.calibration.reliability == ((0.25, 0.25, 600),)


def test_the_daemon_works_off_a_backlog_in_bounded_runs_newest_first(state, monkeypatch):
    cover(state, PAST, NOON)
    for day in range(3):
        forecast(state, "a", PAST + day * DAY, {DISK: 0.4})
    rests = []
    monkeypatch.setattr("time.sleep", rests.append)
    verifier = Verifier(state, lambda: ModelCard("1"), itertools.count(step=10).__next__)
    verifier.run()
    assert verifier.is_behind()
    assert [it.start for it in due_days(state)] == [PAST // DAY * DAY]

    verifier.run()
    assert (verifier.is_behind(), due_days(state), rests) == (False, [], [10, 10, 10])
