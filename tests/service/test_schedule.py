import errno
import logging
import threading
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from flared.service.daemon import supervise
from flared.service.schedule import STALL_SECONDS, Job, Schedule
from tests.support import FakeClock
from tests.support.webhook import eventually


@pytest.fixture
def monotonic():
    return FakeClock(0)


@pytest.fixture
def schedule(monotonic):
    schedule = Schedule(monotonic)
    schedule.start()
    yield schedule
    schedule.stop()


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


def added(schedule, *arguments, **options):
    job = Job(*arguments, **options)
    schedule.add(job)
    return job


def tick_until(schedule, condition):
    eventually(lambda: schedule.tick() or condition(), timeout=30)


def test_a_job_runs_at_once_and_then_waits_for_its_interval(schedule):
    slow = added(schedule, "slow", 3600, lambda: None)
    quick = added(schedule, "quick", 0.02, lambda: None)
    tick_until(schedule, lambda: slow.runs and quick.runs >= 10)
    assert slow.runs == 1


def test_hanging_jobs_hold_up_no_other_and_are_not_started_twice(schedule, gate):
    started = []
    for number in range(20):
        added(schedule, f"hanging {number}", 0.02, lambda: (started.append(1), gate.wait()))
    other = added(schedule, "other", 0.02, lambda: None)
    tick_until(schedule, lambda: other.runs >= 10 and len(started) >= 20)
    assert len(started) == 20


def test_a_job_that_raises_is_logged_and_runs_again(schedule, caplog, gate):
    def write():
        if not gate.is_set():
            raise OSError(errno.ENOSPC, "No space left on device")

    job = added(schedule, "writing", 0.02, write)
    tick_until(schedule, lambda: job.failures >= 2)
    assert "No space left" in job.error
    record = next(it for it in caplog.records if it.levelno == logging.ERROR)
    assert record.getMessage().startswith("writing failed and will run again")
    assert not record.exc_info
    gate.set()
    tick_until(schedule, lambda: job.error is None)


def test_a_wanted_job_runs_ahead_of_its_time(schedule):
    requests = []
    job = added(schedule, "job", 3600, requests.clear, wanted=lambda: bool(requests))
    tick_until(schedule, lambda: job.runs == 1)
    requests.append("again")
    tick_until(schedule, lambda: job.runs == 2)
    assert not requests


@pytest.mark.parametrize("days", [-20 * 365, -1, 1, 20 * 365])
def test_jobs_go_on_when_the_wall_clock_jumps_and_jumps_back(schedule, days):
    job = added(schedule, "job", 0.05, lambda: None)

    def runs_on():
        before = job.runs
        tick_until(schedule, lambda: job.runs >= before + 3)

    runs_on()
    with time_machine.travel(datetime.now(UTC) + timedelta(days=days)):
        runs_on()
    runs_on()
    assert job.runs < 1000
    assert schedule.stalled() == []


def test_only_a_job_that_does_not_finish_is_stalled(schedule, monotonic, gate):
    stuck = added(schedule, "stuck", 60, gate.wait)
    failing = added(schedule, "failing", 0.02, lambda: 1 / 0)
    daily = added(schedule, "daily", 86400, lambda: None)
    tick_until(schedule, lambda: stuck.running and daily.runs and failing.runs)
    assert schedule.stalled() == []

    monotonic.now += 60 + STALL_SECONDS + 1
    tick_until(schedule, lambda: schedule.stalled() == ["stuck"])
    gate.set()
    tick_until(schedule, lambda: schedule.stalled() == [])


def test_the_watchdog_is_fed_only_while_no_job_is_stuck(
    schedule, monotonic, gate, service_manager, monkeypatch, caplog
):
    monkeypatch.setenv("NOTIFY_SOCKET", service_manager.address)
    monkeypatch.setenv("WATCHDOG_USEC", "20000")
    ticks, stop = [], threading.Event()
    added(schedule, "stuck", 60, gate.wait)
    added(schedule, "counter", 86400, lambda: None, wanted=lambda: ticks.append(1))
    supervisor = threading.Thread(target=supervise, args=(schedule, stop))
    supervisor.start()
    try:
        eventually(lambda: "WATCHDOG=1" in service_manager.heard())
        monotonic.now += 2 * STALL_SECONDS
        eventually(lambda: "stuck: stuck" in caplog.text)
        pings, ticks[:] = len(service_manager.heard()), []
        eventually(lambda: len(ticks) >= 5)
        assert len(service_manager.heard()) == pings
        gate.set()
        eventually(lambda: len(service_manager.heard()) > pings)
    finally:
        stop.set()
        supervisor.join()
