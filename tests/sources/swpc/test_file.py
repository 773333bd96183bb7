import sqlite3
import time
from email.utils import formatdate

import pytest

from flared.domain.times import DAY, MINUTE, parse_time
from tests.support.upstream import body, status


def conditions(upstream):
    return [[name for name in it if name.startswith("If-")] for _, it in upstream.requests]


def test_an_unchanged_file_is_not_sent_again(start, upstream):
    regions = start("swpc_regions")
    assert [regions.poll(), regions.poll()] == [True, False]
    assert conditions(upstream) == [[], ["If-None-Match"]]
    assert upstream.requests[0][1]["Accept-Encoding"] == "gzip"
    assert regions.health.failures == 0


@pytest.mark.parametrize(("age", "sent"), [(60, ["If-Modified-Since"]), (-60, [])])
def test_last_modified_is_trusted_only_once_its_second_has_passed(start, upstream, age, sent):
    headers = {"Last-Modified": formatdate(time.time() - age, usegmt=True)}
    upstream.faults["regions"] = status(200, headers, b"[]")
    regions = start("swpc_regions")
    regions.poll()
    regions.poll()
    assert conditions(upstream) == [[], sent]


def test_a_body_that_did_not_parse_is_asked_for_whole(start, upstream):
    upstream.faults["regions"] = body(b'[{"observed')
    regions = start("swpc_regions")
    regions.poll()
    regions.poll()
    assert (conditions(upstream), regions.health.failures) == ([[], []], 2)


def test_a_body_that_could_not_be_stored_is_asked_for_whole(start, state):
    regions = start("swpc_regions")
    with sqlite3.connect(state.database.path) as other:
        other.execute("CREATE TRIGGER full BEFORE INSERT ON regions BEGIN SELECT * FROM gone; END")
        assert not regions.poll()
        other.execute("DROP TRIGGER full")
    other.close()
    assert "cannot use" in regions.health.error
    assert regions.poll()


def test_a_304_that_was_not_asked_for_is_a_fault(start, upstream):
    upstream.faults["regions"] = status(304)
    regions = start("swpc_regions")
    regions.poll()
    assert "HTTP 304" in regions.health.error


def test_todays_draft_is_stored_but_health_is_never_in_the_future(start, upstream, wire, clock):
    clock.now = parse_time("2026-07-03T12:00")
    upstream.faults["regions"] = body(wire("swpc/solar_regions_2026-07-03.json"))
    regions = start("swpc_regions")
    regions.poll()
    health = regions.health
    assert (health.stored, health.future, health.newest) == (258, 0, clock.now // DAY * DAY)


@pytest.mark.parametrize("name", ["swpc_regions", "jsoc_sharp"])
@pytest.mark.parametrize("poll", [1, MINUTE])
def test_back_off_scales_with_the_interval_and_is_capped(start, upstream, clock, name, poll):
    upstream.faults[""] = status(500)
    poller, tried = start(name, poll=f"{poll}s"), []
    for number in range(16):
        poller.poll()
        tried += [number] * (len(upstream.requests) - len(tried))
        clock.now += poll
    assert tried == [0, 1, 3, 7, 11, 15]


@pytest.mark.parametrize("name", ["swpc_regions", "jsoc_sharp"])
@pytest.mark.parametrize(("asked", "wait"), [("600", 600), ("99999999", 3600), ("soon", 0)])
def test_retry_after_is_honoured_for_up_to_an_hour(start, upstream, clock, name, asked, wait):
    upstream.faults[""] = status(429, {"Retry-After": asked})
    poller = start(name)
    poller.poll()
    if wait:
        clock.now += wait - 1
        poller.poll()
    clock.now += 1
    assert len(upstream.requests) == 1
    poller.poll()
    assert len(upstream.requests) == 2
