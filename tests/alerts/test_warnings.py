import pytest
from hypothesis import given
from hypothesis import strategies as st

from flared.alerts.policy import Policy
from flared.alerts.warnings import step
from flared.domain.forecasts import CLIMATOLOGY, HISTORY, SHARP, SHARP_AND_HISTORY
from flared.domain.times import DAY, HOUR, MINUTE
from tests.alerts.station import C1, M5, THRESHOLDS, X1, brief, disk, forecasts, region
from tests.support import NOON


class Desk:
    """Runs the rule by itself, as a replay does."""

    def __init__(self):
        self.now, self.episodes, self.said = NOON, [], []

    def cycle(self, *rows, after=12 * MINUTE):
        self.now += after
        outlooks = list(forecasts(self.now, *rows).outlooks())
        self.episodes, alerts = step(self.episodes, outlooks, Policy(THRESHOLDS))
        self.said += [it.as_json() for it in alerts]
        return brief(it.as_json() for it in alerts)

    def days(self, count, *rows):
        return [it for _ in range(count) for it in self.cycle(*rows, after=DAY)]

    @property
    def reason(self):
        return self.said[-1]["evidence"]["reason"]


@pytest.fixture
def desk():
    return Desk()


def test_a_warning_clears_only_well_below_its_threshold_and_after_its_hold(desk):
    assert desk.cycle(disk(m=0.29)) == []
    assert desk.cycle(disk(m=0.3)) == ["firing M5"]
    assert desk.cycle(disk(m=0.01), after=23 * HOUR) == []
    assert desk.days(2, disk(m=0.16)) == []
    assert desk.cycle(disk(m=0.14)) == ["resolved M5"]
    assert desk.said[-1]["summary"].startswith("All clear for the disk: 14% chance")
    assert desk.cycle(disk(m=0.3)) == ["firing M5"]
    assert desk.said[0]["episode"] == desk.said[1]["episode"] != desk.said[2]["episode"]


def test_each_level_fires_once_in_an_episode(desk):
    assert desk.cycle(disk(m=0.4)) == ["firing M5"]
    assert desk.cycle(disk(m=0.5, x=0.3)) == ["firing X1"]
    assert desk.days(1, disk(m=0.4)) == ["updated X1"]
    assert desk.said[-1]["evidence"]["in_force"] == ["M5"]
    assert desk.cycle(disk(m=0.5, x=0.3)) == ["updated X1"]
    assert desk.days(1, disk()) == ["resolved X1"]


def test_no_level_is_lifted_under_a_higher_one(desk):
    desk.cycle(disk(m=0.4))
    desk.cycle(disk(m=0.4, x=0.3), after=2 * HOUR)
    assert desk.cycle(disk(m=0.1), after=23 * HOUR) == []
    assert desk.days(1, disk(m=0.14, x=0.11)) == []
    assert desk.days(1, disk()) == ["resolved X1"]


def test_solar_maximum_is_one_message(desk):
    assert desk.days(60, disk(c=0.99), region(1, c=0.99)) == ["firing C1"]


@pytest.mark.parametrize("basis", [SHARP, HISTORY, CLIMATOLOGY])
def test_losing_data_sends_no_all_clear(desk, basis):
    desk.cycle(disk(x=0.3), region(1, longitude=-60, x=0.3))
    assert desk.days(10, disk(basis=basis)) == ["updated X1", "updated X1"]
    assert desk.reason == "unconfirmed"
    assert desk.days(1, disk(), region(1)) == ["resolved X1", "resolved X1"]
    assert desk.reason == "cleared"


def test_a_warning_raised_on_weak_data_is_judged_by_the_best_that_it_has_had(desk):
    desk.cycle(disk(x=0.3, basis=HISTORY))
    desk.cycle(disk(x=0.15))
    assert desk.days(2, disk(basis=HISTORY)) == ["updated X1"]


def test_weaker_data_that_bore_a_warning_out_can_clear_it(desk):
    desk.cycle(disk(x=0.3))
    assert desk.days(2, disk(x=0.3, basis=HISTORY)) == []
    assert desk.days(1, disk(basis=HISTORY)) == ["resolved X1"]


def test_climatology_never_warns_and_an_unconfirmed_warning_lapses(desk):
    desk.cycle(disk(m=0.3))
    assert desk.days(15, disk(1, 1, 1, basis=CLIMATOLOGY)) == ["updated M5", "resolved M5"]
    assert desk.said[-1]["summary"].endswith("This is not an all-clear.")


def test_a_declined_answer_is_not_zero(desk):
    desk.cycle(disk(x=0.3))
    assert desk.days(3, disk(x=float("nan"))) == []


def test_a_region_keeps_its_warning_under_every_name(desk):
    assert desk.cycle(disk(), region(7, x=0.3)) == ["firing X1"]
    assert desk.days(1, disk(), region(7, "14419", x=0.3)) == []
    assert desk.days(1, disk(), region(9, "14419 14420", x=0.3)) == []
    apart = [region(noaa=it, x=0.3, basis=HISTORY) for it in ("14419", "14420")]
    assert desk.days(1, disk(basis=HISTORY), *apart) == []
    assert desk.days(1, disk(), region(9, "14419 14420")) == ["resolved X1"]
    assert "AR 14419/14420" in desk.said[-1]["summary"]
    assert {(it["episode"], it["subject"]) for it in desk.said} == {
        ("forecast-harp-7-20260420T000000Z", "harp-7")
    }


def test_of_two_warned_regions_that_merge_the_higher_warning_goes_on(desk):
    desk.cycle(disk(), region(1, "14001", m=0.4), region(2, "14002", x=0.3))
    assert desk.days(1, disk(), region(1, "14001 14002", x=0.3)) == ["resolved M5"]
    assert desk.reason == "merged"
    assert [it.levels for it in desk.episodes] == [(X1,)]


def test_a_definitive_harp_is_not_the_near_real_time_one_with_its_number(desk):
    desk.cycle(disk(), region(7, x=0.3))
    assert desk.cycle(disk(), region(7, nrt=0, x=0.3)) == ["firing X1"]
    assert desk.said[-1]["evidence"]["harp"] is None


def test_a_region_that_leaves_while_data_are_healthy_is_closed(desk):
    desk.cycle(disk(), region(7, x=0.3))
    desk.days(2, disk(), region(7, x=0.3))
    assert desk.cycle(disk(), after=HOUR) == []
    assert desk.cycle(disk(), after=3 * HOUR) == ["resolved X1"]
    assert desk.reason == "departed"


def test_without_sharp_a_region_is_closed_once_it_is_behind_the_limb(desk):
    desk.cycle(region(noaa="14001", longitude=70, x=0.3, basis=HISTORY))
    assert desk.days(2, disk(basis=HISTORY)) == ["updated X1"]
    assert desk.days(1, disk(basis=HISTORY)) == ["resolved X1"]


@pytest.mark.parametrize("jump", [-400 * DAY, 400 * DAY])
def test_a_jump_of_the_clock_neither_lapses_a_warning_nor_holds_it_for_good(desk, jump):
    desk.cycle(disk(m=0.4))
    assert "resolved M5" not in desk.cycle(disk(basis=CLIMATOLOGY), after=jump)
    assert desk.cycle(disk(m=0.4, x=0.3)) == ["firing X1"]
    desk.cycle(disk(m=0.4, x=0.3), after=-jump)
    assert desk.days(1, disk()) == ["resolved X1"]


chances = st.sampled_from([0.0, 0.16, 0.5])
bases = st.sampled_from([SHARP_AND_HISTORY, HISTORY, CLIMATOLOGY])
suns = st.sampled_from(
    [[], [(1, "")], [(1, "1"), (2, "2")], [(2, "1 2")], [(0, "1"), (0, "2")], [(1, ""), (3, "1")]]
)


@given(st.lists(st.tuples(st.sampled_from([1, 5, 30]), bases, suns, chances, chances), max_size=15))
def test_any_run_gives_unique_ids_and_well_formed_episodes(cycles):
    desk = Desk()
    for hours, basis, sun, m, x in cycles:
        rows = [region(harp, noaa, m=m, x=x, basis=basis) for harp, noaa in sun]
        desk.cycle(disk(m=m, x=x, basis=basis), *rows, after=hours * HOUR)
    desk.days(2, disk())
    assert desk.episodes == []
    assert len({it["id"] for it in desk.said}) == len(desk.said)
    for episode in {it["episode"] for it in desk.said}:
        states = [it["state"] for it in desk.said if it["episode"] == episode]
        assert (states[0], states[-1], states.count("resolved")) == ("firing", "resolved", 1)


def test_a_warning_carries_its_evidence_and_outlives_its_daemon(station):
    station().cycle(region(7, "14419", x=0.25, drivers=("delta spot", "3 M flares\nin a day")))
    again = station()
    again.cycle(region(7, "14419", x=0.25), after=HOUR)
    (message,) = again.messages
    assert message["summary"] == (
        "X1 warning for AR 14419: 25% chance of X1 or stronger within 24 hours. "
        "Why: delta spot; 3 M flares in a day."
    )
    expected = {"model": "made-up", "basis": SHARP_AND_HISTORY, "probability": 0.25, "harp": 7}
    assert expected.items() <= message["evidence"].items()
    assert [again.alerter.active()["forecast", it] for it in (C1, M5, X1)] == [1, 1, 1]
    again.cycle(region(7, "14419"), after=DAY)
    assert again.state.alerts.standing() == []


def test_a_standing_warning_takes_its_regions_new_number(station):
    daemon = station()
    daemon.cycle(region(7, x=0.25))
    daemon.cycle(region(7, "14419", x=0.25), after=HOUR)
    (standing,) = daemon.state.alerts.standing()
    assert (standing["subject"], standing["title"]) == ("harp-7", "AR 14419")


def test_the_operator_overrides_thresholds(station):
    station().cycle(disk(c=0.9))
    changed = station(thresholds={"disk": {"C1": "off", "X1": 0.05}}, hold="1h")
    changed.cycle(disk(c=0.9, x=0.06), after=HOUR)
    assert brief(changed.messages) == ["firing C1", "firing X1", "updated C1"]
    assert changed.messages[-1]["evidence"]["reason"] == "withdrawn"
