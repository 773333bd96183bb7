"""Recurring jobs, and the account of their progress that the watchdog follows."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from flared.domain.errors import FlaredError
from flared.domain.times import MINUTE, Clock

log = logging.getLogger(__name__)

# Far longer than any feed's deadline, so that no upstream can make a job count as stalled.
STALL_SECONDS = 15 * MINUTE

# Threads start on demand and a job has at most one, so this only has to exceed the jobs.
_MAX_THREADS = 256


@dataclass
class Job:
    """Work that recurs, and how it has gone.

    Attributes:
        wanted: Asked on each tick while the job is idle; true runs it ahead of its time.
        error: Why the last run failed, or None.
    """

    name: str
    interval: float
    work: Callable[[], object]
    wanted: Callable[[], bool] = lambda: False
    running: bool = field(default=False, init=False)
    runs: int = field(default=0, init=False)
    failures: int = field(default=0, init=False)
    error: str | None = field(default=None, init=False)
    seconds: float | None = field(default=None, init=False)


class Schedule:
    """Runs each job at once and then at its interval, in a thread of its own."""

    def __init__(self, monotonic: Clock = time.monotonic) -> None:
        self._monotonic = monotonic
        self._progress: dict[str, tuple[Job, float]] = {}
        self._lock = threading.Lock()
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(_MAX_THREADS)},
            job_defaults={"coalesce": True, "max_instances": 1, "misfire_grace_time": None},
        )

    @property
    def jobs(self) -> list[Job]:
        with self._lock:
            return [job for job, _ in self._progress.values()]

    def add(self, job: Job) -> None:
        with self._lock:
            self._progress[job.name] = (job, self._monotonic())
        self._scheduler.add_job(
            self._run, _Every(job.interval), [job], id=job.name, next_run_time=datetime.now(UTC)
        )

    def replace(self, jobs: list[Job]) -> None:
        """Run these from now on. One that keeps its name keeps its account, and its pace."""
        running = {it.name: it for it in self.jobs}
        for job in jobs:
            if not (kept := running.pop(job.name, None)):
                self.add(job)
                continue
            kept.work, kept.wanted = job.work, job.wanted
            if kept.interval != job.interval:
                kept.interval = job.interval
                self._note_progress(kept)
                self._scheduler.modify_job(
                    job.name, trigger=_Every(job.interval), next_run_time=datetime.now(UTC)
                )
        with self._lock:
            for name in running:
                del self._progress[name]
                self._scheduler.remove_job(name)

    def start(self) -> None:
        self._scheduler.start()

    def stop(self) -> None:
        """Start no more runs. Those under way are not waited for."""
        self._scheduler.shutdown(wait=False)

    def tick(self) -> None:
        """Call about once a second, to run wanted jobs and to follow jumps of the wall clock."""
        for scheduled in self._scheduler.get_jobs():
            [job], due, now = scheduled.args, scheduled.next_run_time, datetime.now(UTC)
            # apscheduler waits for a time on the wall clock, however far back that has been set.
            if due > now + timedelta(seconds=job.interval) or (not job.running and job.wanted()):
                with suppress(JobLookupError):
                    scheduled.modify(next_run_time=now)
        self._scheduler.wakeup()

    def stalled(self) -> list[str]:
        """Jobs that are long overdue to finish a run. One that fails has still finished."""
        with self._lock:
            return [
                job.name
                for job, finished in self._progress.values()
                if self._monotonic() - finished > job.interval + STALL_SECONDS
            ]

    def _run(self, job: Job) -> None:
        job.running, started = True, self._monotonic()
        try:
            job.work()
            job.error = None
        except Exception as error:
            job.failures += 1
            job.error = str(error)
            foreseen = isinstance(error, FlaredError | OSError)
            log.error("%s failed and will run again: %s", job.name, error, exc_info=not foreseen)
        finally:
            job.runs += 1
            job.running, job.seconds = False, self._monotonic() - started
            self._note_progress(job)

    def _note_progress(self, job: Job) -> None:
        with self._lock:
            if job.name in self._progress:
                self._progress[job.name] = (job, self._monotonic())


class _Every(BaseTrigger):  # type: ignore[misc]
    """An interval that skips missed runs. apscheduler's own lists each one after a clock jump."""

    def __init__(self, seconds: float) -> None:
        self._interval = timedelta(seconds=seconds)

    def get_next_fire_time(self, previous_fire_time: datetime, now: datetime) -> datetime:
        return now + self._interval - (now - previous_fire_time) % self._interval
