import random

import pandas as pd
import pytest

from flared.domain.tables import FLUX, Records
from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from tests.alerts.station import C1, C_FLARE, M5, QUIET, X1, X_FLARE, brief
from tests.support import NOON

WHOLE_X_FLARE = ["firing C1", "firing M5", "firing X1", "updated X1", "resolved X1"]
WHOLE_C_FLARE = ["firing C1", "updated C1", "resolved C1"]
NO_FLUX = float("nan")


@pytest.fixture
def watching(station):
    it = station()
    it.poll(QUIET)
    return it


def test_a_flare_fires_at_each_crossing_then_peaks_then_ends(watching):
    watching.follow(X_FLARE[:7])
    assert brief(watching.messages) == WHOLE_X_FLARE[:3]
    assert parse_time(watching.messages[-1]["time"]) == watching.minute
    assert watching.alerter.active() == {
        **{("forecast", level): 0 for level in (C1, M5, X1)},
        **{("observed", level): 1 for level in (C1, M5, X1)},
    }
    assert watching.state.alerts.standing()[0]["in_force"] == ["C1", "M5", "X1"]

    watching.follow(X_FLARE[7:])
    messages = watching.messages
    assert brief(messages) == WHOLE_X_FLARE
    assert [it["severity"] for it in messages[:3]] == ["info", "warning", "critical"]
    assert "peaked at X2 (radio blackout R3)" in messages[3]["summary"]
    assert len({it["episode"] for it in messages}) == 1
    assert not any(it["late"] for it in messages)
    assert not any(watching.alerter.active().values())


def test_a_first_start_announces_only_the_flare_in_progress(station):
    first = station()
    first.alerter.on_flux()
    first.poll(QUIET + X_FLARE + QUIET * 50 + X_FLARE + QUIET + C_FLARE[:4])
    assert brief(first.messages) == ["firing C1"]


def test_imported_history_does_not_make_a_first_start_look_like_downtime(station):
    first = station()
    old = pd.DataFrame({"time": [NOON - 3 * DAY], "satellite": 18, "long": 5e-7})
    first.state.observations.load(Records(FLUX, old))
    first.alerter.on_flux()
    first.poll(QUIET + X_FLARE + QUIET)
    assert first.messages == []


def test_a_flare_missed_in_downtime_is_reported_once_as_late(watching):
    watching.poll(QUIET + X_FLARE + QUIET * 100)
    watching.follow(QUIET[:2])
    assert brief(watching.messages) == ["firing X1", "resolved X1"]
    assert watching.messages[0]["summary"].startswith("[LATE] Flare peaked at X2 ")


def test_a_flare_in_a_gap_that_is_filled_a_day_later_is_reported_once(watching):
    gap = watching.minute + MINUTE
    watching.poll([NO_FLUX] * len(X_FLARE) + QUIET * 48)
    watching.poll(QUIET)
    watching.receive(gap, X_FLARE, satellite=19)
    watching.follow(QUIET[:2])
    assert brief(watching.messages) == ["firing X1", "resolved X1"]


def test_a_filled_gap_that_shows_a_flare_was_larger_adds_to_its_episode(watching):
    watching.follow(X_FLARE[:4])
    gap = watching.minute + MINUTE
    watching.poll([NO_FLUX] * len(X_FLARE[4:]) + QUIET)
    assert "reached at least C8" in watching.messages[-1]["summary"]
    watching.receive(gap, X_FLARE[4:])
    watching.follow(QUIET[:2])
    assert brief(watching.messages) == [*WHOLE_C_FLARE, "firing X1", "resolved X1"]
    assert len({it["episode"] for it in watching.messages}) == 1


def test_losing_the_flux_explains_itself_and_ends_nothing(watching):
    watching.follow(X_FLARE[:7])
    for _ in range(3):
        watching.clock.now += DAY
        watching.alerter.on_flux()
    assert brief(watching.messages)[3:] == ["updated X1"]
    assert "No flux since" in watching.messages[-1]["summary"]
    assert watching.alerter.active()["observed", X1] == 1


@pytest.mark.parametrize("jump", [-400 * DAY, -HOUR, -3 * MINUTE, HOUR, 400 * DAY])
def test_a_jump_of_the_clock_neither_repeats_a_flare_nor_silences_the_next(watching, jump):
    watching.follow(X_FLARE[:7])
    watching.clock.now += jump
    resumed = watching.minute + MINUTE
    watching.follow(X_FLARE[7:9])
    watching.clock.now -= jump
    watching.receive(resumed, X_FLARE[7:9])
    watching.poll(X_FLARE[9:])
    watching.poll(QUIET)
    watching.follow(C_FLARE)
    said = brief(it for it in watching.messages if "No flux" not in it["summary"])
    assert said == WHOLE_X_FLARE + WHOLE_C_FLARE


def test_a_restored_backup_repeats_nothing_under_a_new_id(station, watching):
    restored = station(name="restored")
    restored.poll(QUIET)
    watching.follow(X_FLARE)
    restored.poll(X_FLARE + QUIET * 9)
    assert {it["id"] for it in restored.messages} < {it["id"] for it in watching.messages}
    assert restored.messages


def test_24_april_2026_gives_the_same_ids_however_it_is_polled(station, real_data):
    flux = pd.read_parquet(real_data / "april-2026" / "xrs" / "2026-04.parquet")
    start = parse_time("2026-04-24T00:00Z")
    flux = flux.set_index(flux["time"].dt.as_unit("s").astype("int64"))["xrsb"] * 1e6
    seen = []
    for seed in (1, 2):
        daemon, chance = station(name=f"daemon-{seed}", now=start + 7 * seed), random.Random(seed)
        values = flux.reindex(range(daemon.minute + MINUTE, start + 10 * HOUR, MINUTE)).tolist()
        while values:
            count = chance.randint(1, 9)
            daemon.poll(values[:count])
            del values[:count]
        seen.append([(it["id"], it["time"]) for it in daemon.messages])
    assert seen[0] == seen[1]
    assert [time for name, time in seen[0] if name.endswith("firing-X1")] == [
        "2026-04-24T01:05:00Z",
        "2026-04-24T08:11:00Z",
    ]
