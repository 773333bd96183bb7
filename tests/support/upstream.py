"""SWPC and JSOC on loopback, with faults on demand.

The real week of April 2026 as of a fake clock, fetched in this process::

    with FakeUpstream(april_week(), clock) as upstream:
        settings = Settings(state_dir=state.folder)      # after upstream.patch(monkeypatch)
        for poller in pollers(settings, Registry.built_in(), state):
            poller.poll()

The same week for a real daemon, moved so that a chosen moment is the present::

    with FakeUpstream(april_week(now_is="2026-04-24T01:10Z")) as upstream:
        run_flared("forecast", env=upstream.env(poll="1s"))

A fault applies to every request whose path and query hold the given text, until it is cleared::

    upstream.faults["jsoc_info"] = hang
    upstream.faults["primary/xrays"] = status(503, {"Retry-After": "120"})
    upstream.faults["solar_regions"] = body(b"<html>")
    upstream.faults["xrays-6-hour"] = edited(lambda rows: rows[:-10])
    upstream.clear()

``upstream.requests`` lists what was asked, and ``upstream.asked("xrays")`` the matching targets.
Tests that use ``april_week`` need the ``real_data`` fixture, which skips them without the data.
"""

import threading
import time
from functools import cache
from urllib.parse import unquote

import pandas as pd

from flared.demo.upstream import Reply, Upstream
from flared.domain.sharp import CADENCE
from flared.domain.tables import FLARES, REGIONS, SHARP, SWPC_FORECASTS, TABLES
from flared.domain.times import DAY, MINUTE, parse_time
from flared.sources.files.reading import read_files
from flared.sources.swpc.parsers import parse_flares
from tests.support import DEAD_URL, SHARED_DATA


class FakeUpstream(Upstream):
    def __init__(self, sky=None, clock=time.time):
        super().__init__(sky or sky_of({}), clock)
        self.faults = {}
        self.requests = []
        self.released = threading.Event()

    def __exit__(self, *details):
        self.clear()
        super().__exit__(*details)

    def handle(self, request):
        target, request.released = unquote(request.path), self.released
        self.requests.append((target, dict(request.headers)))
        faults = [fault for text, fault in list(self.faults.items()) if text in target]
        if faults:
            faults[-1](self, request)
        else:
            self.reply(request)

    def reply(self, request):
        super().handle(request)

    def clear(self):
        """End every fault, and drop the connections that are hanging or dripping."""
        self.faults = {}
        released, self.released = self.released, threading.Event()
        released.set()

    def asked(self, text=""):
        return [target for target, _ in self.requests if text in target]

    def env(self, **options):
        """Variables that point flared here. Options, such as ``poll``, go to both services."""
        return {
            f"FLARED_SOURCES__{service}__{key.upper()}": value
            for service in ("SWPC", "JSOC")
            for key, value in {"url": self.url, **options}.items()
        } | {"FLARED_SOURCES__ARCHIVES__MIRROR": DEAD_URL}

    def patch(self, monkeypatch, **options):
        for name, value in self.env(**options).items():
            monkeypatch.setenv(name, value)


def status(code, headers=None, content=b""):
    return lambda upstream, request: request.send(Reply(content, code, headers or {}))


def body(content):
    """Serve these bytes as the file."""
    return lambda upstream, request: request.send_file(content)


def edited(change):
    """Serve what ``change`` makes of the JSON value that was due."""
    return lambda upstream, request: request.send_json(change(upstream.document(request.path)))


def hang(upstream, request):
    request.released.wait()


def hang_up(upstream, request):
    """Close the connection without a word."""


def drip(start=b"HTTP/1.0 200 OK\r\n\r\n["):
    """Send ``start``, and then a space every 50 ms."""

    def fault(upstream, request):
        request.wfile.write(start)
        while not request.released.wait(0.05):
            request.wfile.write(b" ")

    return fault


def sky_of(frames):
    """A sky that holds the given frame for each table, and nothing for the others."""
    tables = {
        table: table.conform(frames.get(table, pd.DataFrame())).sort_values("time", kind="stable")
        for table in TABLES
    }
    return lambda table, since, until: tables[table][tables[table]["time"].between(since, until)]


def april_week(now_is=None):
    """SHARP from 16 to 22 April 2026, and flux and flares to the 25th.

    With ``now_is``, times move forward by whole minutes so that it is the present; SHARP records
    keep to their slots and summaries to midnight, by moving a little less.
    """
    shift = int(time.time()) - parse_time(now_is) if now_is else 0
    steps = {SHARP: CADENCE, REGIONS: DAY, SWPC_FORECASTS: DAY}
    moved = {}
    for table, rows in _april_frames().items():
        step = steps.get(table, MINUTE)
        times = [it for it in ("time", "start", "peak", "end") if it in rows]
        moved[table] = rows.assign(**{it: rows[it] + shift // step * step for it in times})
    return sky_of(moved)


@cache
def _april_frames():
    files = read_files([SHARED_DATA / "april-2026"])
    frames = {records.table: records.rows for file in files for records in file.records}
    # The archive's flares end on the 23rd; a recording of SWPC's list has the X flares of the 24th.
    recording = SHARED_DATA / "wire" / "swpc" / "xray-flares-7-day_2026-04_reindented.json"
    listed = parse_flares(recording.read_bytes()).rows
    later = listed[listed["time"] > frames[FLARES]["time"].max() + 5 * MINUTE]
    return {**frames, FLARES: pd.concat([frames[FLARES], later], ignore_index=True)}
