import math

import numpy as np
import pytest

from flared.config.settings import Settings
from flared.domain.times import DAY, HOUR
from flared.plugin.registry import Registry
from flared.service.metrics.collectors import collectors
from flared.service.metrics.verification import skill_metrics
from flared.service.schedule import Schedule
from flared.service.station import Station
from flared.verify.calibration import slip
from flared.verify.league import league_table
from tests.support import NOON
from tests.support.scoring import DISK, cover, flare, forecast, scored

START = NOON - 160 * DAY


def history(state, days, models):
    """A flare on every third day. Each model maps the day and its outcome to its answers."""
    cover(state, START, NOON)
    with state.database.writing():
        for day in range(days):
            if flared := day % 3 == 0:
                flare(state, START + day * DAY + HOUR, noaa=14001)
            for name, model in models.items():
                if answers := model(day, flared):
                    forecast(state, name, START + day * DAY, answers)
    return {key[0]: it for key, it in scored(state).items()}


def sure(confidence, days=range(1000)):
    return lambda day, flared: day in days and {DISK: confidence if flared else 1 - confidence}


def test_a_newcomer_is_shown_but_neither_ranked_nor_allowed_to_shrink_the_others(state):
    table = history(state, 30, {"a": sure(0.7), "b": sure(0.8), "new": sure(0.99, (27, 28))})
    assert [(it.model, it.rank, it.own.days) for it in table.values()] == [
        ("b", 1, 30),
        ("a", 2, 30),
        ("new", None, 2),
    ]
    assert table["b"].paired.model.samples == 30
    assert table["b"].paired.lead.value == pytest.approx((0.09 - 0.04) / (2 / 9))
    assert table["new"].paired.official.skill.value == pytest.approx(1 - 0.09 / 0.25)
    assert math.isnan(table["b"].paired.lead.low)
    assert table["b"].paired.verdict is None


def test_a_model_cannot_climb_by_answering_only_the_easy_regions(state):
    easy, hard = (1, "14001"), (2, "14002")
    table = history(
        state,
        6,
        {
            "a": lambda day, flared: {easy: 0.9 if flared else 0.1, hard: 0.6},
            "picky": lambda day, flared: {easy: 0.8 if flared else 0.2, hard: np.nan},
        },
    )
    assert table["picky"].own.skill.value > table["a"].own.skill.value
    assert (table["a"].rank, table["picky"].rank) == (1, 2)
    assert (table["a"].own.samples, table["picky"].paired.official.samples) == (12, 6)


def test_a_verdict_needs_an_interval_that_excludes_zero(state):
    def streaky(day, flared):
        return sure(0.9 if day // 27 % 2 == 0 else 0.6)(day, flared)

    table = history(state, 135, {"a": sure(0.7), "b": sure(0.8), "c": sure(0.6), "d": streaky})
    assert [table[it].paired.verdict for it in "bcd"] == ["better", "worse", None]
    assert table["d"].paired.lead.low < 0 < table["d"].paired.lead.value
    assert [it.paired.verdict for it in league_table(state, "a", 159) if it.paired] == [None] * 3


def test_skill_is_absent_without_both_outcomes(state):
    table = history(state, 3, {"a": sure(0.7, (1, 2)), "b": sure(0.8, (1, 2))})
    assert [(it.own.skill, it.rank) for it in table.values()] == [(None, None)] * 2
    series = {it.name for it in skill_metrics(list(table.values())) if it.samples}
    assert series == {
        f"flared_{it}"
        for it in ("scored_days", "scored_samples", "observed_events", "expected_events")
    }


def test_an_official_model_with_no_record_ranks_nobody(state):
    history(state, 3, {"a": sure(0.7)})
    (standing,) = league_table(state, "just-appointed", 365)
    assert (standing.rank, standing.paired, standing.own.samples) == (None, None, 3)


def test_the_daemon_s_job_feeds_the_metrics(state):
    cover(state, START, NOON)
    flare(state, NOON - 5 * DAY + HOUR)
    for age, probability in ((5, 0.8), (4, 0.2), (100, 0.9)):
        forecast(state, "consensus", NOON - age * DAY, {DISK: probability})
    station = Station(Settings(state_dir=state.folder, device="cpu"), Registry.built_in(), state)
    next(it for it in station.jobs() if it.name == "verify").work()
    families = {it.name: it.samples for it in collectors(station, Schedule()).collect()}
    (skill,) = families["flared_brier_skill"]
    assert list(skill.labels.values()) == ["consensus", "cycle", "disk", "M1", "0h-24h"]
    assert skill.value == pytest.approx(1 - 0.04 / 0.25)
    assert all(it.value for it in families["flared_collector_up"])


DAYS = np.arange(91)


@pytest.mark.parametrize(
    ("observed", "expected", "slips"),
    [
        pytest.param(DAYS < 12, 0.01, False, id="one region's run of flares"),
        pytest.param(DAYS < 0, 0.05, False, id="none where few were due"),
        pytest.param(DAYS % 3 == 0, 0.33, False, id="calibrated"),
        pytest.param(DAYS % 2 == 0, 0.1, True, id="always too low"),
        pytest.param(DAYS % 10 == 0, 0.5, True, id="always too high"),
    ],
)
def test_only_a_lasting_bias_is_a_slip(observed, expected, slips):
    found = slip(np.ones(91), observed * 1.0, np.full(91, expected))
    assert (abs(found) > 3) == slips
    assert np.sign(found) == np.sign(observed.mean() - expected)
