"""One seeded run: the real daemon, put through a plan of faults."""

import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

from flared.domain.times import DAY, HOUR, MINUTE, format_time, parse_time
from tests.endurance.disks import disk_at
from tests.endurance.driven import DrivenDaemon
from tests.endurance.ledger import Ledger
from tests.endurance.plan import START, Plan
from tests.endurance.sky import staged_sky, write_quiet_years
from tests.support import FakeClock
from tests.support.daemon import write_config
from tests.support.upstream import FakeUpstream
from tests.support.webhook import Webhook, eventually

_PAGES = ("/", "/metrics", "/healthz", "/api/v1/alerts")
_IMPORTED_YEARS = 3
# Longer than the longest pause between retries.
_DRAIN_SECONDS = 180


class Run:
    """What the harness saw. ``clock`` is the true time, which the Sun and the feeds follow.

    Attributes:
        steady: A sink that always works.
        flaky: A sink that fails when the plan says so.
        served: The model and issue time of each forecast that the API gave out.
        delays: For each watched flare, the real seconds from a crossing's publication to its alert.
    """

    def __init__(self, folder, size, seed, *, tmpfs=False):
        self.folder, self.state_dir, self.tmpfs = folder, folder / "disk" / "state", tmpfs
        self.plan = Plan(size, seed)
        self.clock = FakeClock(START)
        self.sky = staged_sky(START, self.plan.end, seed, self.plan.peaks)
        self.ledger = Ledger(self.state_dir / "flared.db")
        self.upstream = FakeUpstream(self.sky, self.clock)
        self.steady, self.flaky = Webhook(self._note_arrival), Webhook()
        self.served, self.usage, self.delays, self.counts = set(), [], {}, Counter()
        self._arrivals = {}
        self._daemon = None
        self._offset = 0

    @property
    def log(self):
        return "".join(it.read_text() for it in sorted(self.folder.glob("daemon-*.log")))

    @contextmanager
    def completed(self):
        """Run to the end. The database can be examined inside the ``with``."""
        with ExitStack() as resources:
            self.disk = resources.enter_context(disk_at(self.state_dir.parent, tmpfs=self.tmpfs))
            for server in (self.upstream, self.steady, self.flaky):
                resources.enter_context(server)
            self._config = self._write_config()
            resources.callback(self._kill)
            self._watch_flares()
            for now in self.plan.steps:
                self._step(now)
            self._drain(self.steady)
            self._drain(self.flaky)
            assert self._daemon.stop() == 0, self._daemon.log
            yield self

    def _write_config(self):
        sinks = [
            {"type": "webhook", "name": name, "url": sink.url, "deadline": "5s"}
            for name, sink in (("steady", self.steady), ("flaky", self.flaky))
        ]
        return write_config(
            self.folder,
            state_dir=str(self.state_dir),
            forecast={"every": f"{self.plan.size.forecast_every}s"},
            alerts={"sinks": sinks},
        )

    def _step(self, now):
        self.clock.now, faults = now, self.plan.faults_at(now)
        self.upstream.clear()
        self.upstream.faults = {text: it for fault in faults for text, it in fault.feeds.items()}
        self.flaky.answer = next((it.sink for it in faults if it.sink), 200)
        self._offset = sum(it.clock for it in faults)
        if any(it.down for it in faults):
            self._kill()
            return
        self._start()
        full = any(it.full_disk for it in faults)
        self.disk.set_full(full, self._daemon.process.pid)
        if now in self.plan.kills:
            self._kill_at_work(now, in_a_write=self.plan.kills.index(now) % 2 == 0)
            self._start()
            self.disk.set_full(full, self._daemon.process.pid)
        self._advance(now)
        if now % (6 * HOUR) == 0:
            self._browse()
        if now >= self.plan.kill_free_from and not faults:
            self.usage.append(self._daemon.usage())

    def _start(self):
        if self._daemon is None:
            self.counts["starts"] += 1
            log = self.folder / f"daemon-{self.counts['starts']:03}.log"
            feeds = self.upstream.env(timeout="5s")
            self._daemon = DrivenDaemon(self._config, feeds, self.clock.now + self._offset, log)
            self._daemon.wait_for_log("listening on")
            self._daemon.set_clock(self.clock.now + self._offset)
            self._daemon.wait_until_idle()
            self.ledger.update(self.clock.now)

    def _kill(self):
        if self._daemon:
            self._daemon.kill()
        self._daemon = None

    def _kill_at_work(self, now, *, in_a_write):
        self._daemon.set_clock(now + self._offset)
        time.sleep(self.plan.random.uniform(0, 0.03 if in_a_write else 0.3))
        if in_a_write:
            self.counts["kills in a write"] += self._daemon.freeze_in_a_write(self.state_dir)
        self.counts["kills"] += 1
        self._kill()

    def _advance(self, now):
        self.clock.now = now
        self._start()
        self._daemon.set_clock(now + self._offset)
        self._daemon.wait_until_idle()
        self.ledger.update(now)

    def _browse(self):
        for page in _PAGES:
            assert self._daemon.get(page).ok, f"{page} failed:\n{self._daemon.log[-3000:]}"
        rows = self._daemon.rows(scope="disk")
        self.served |= {(it["model"], parse_time(it["issued_at"])) for it in rows}

    def _drain(self, sink):
        committed = {id for _, id, _ in self.ledger.alerts}
        eventually(lambda: committed <= {it["id"] for it in sink.messages}, _DRAIN_SECONDS)

    def _note_arrival(self, message):
        self._arrivals.setdefault(message["id"], time.monotonic())
        return 200

    def _watch_flares(self):
        self._start()
        alone, importing, replaying = self.plan.watched
        self._advance(alone - 10 * MINUTE)
        self.delays["alone"] = self._follow(alone)

        self._advance(importing - 10 * MINUTE)
        archive = write_quiet_years(self.folder / "archive", START - 60 * DAY, _IMPORTED_YEARS)
        with self._beside_the_daemon("import", archive):
            eventually(lambda: self.ledger.query("SELECT 1 FROM flux WHERE assumed LIMIT 1"))
            self.delays["import"] = self._follow(importing)

        self._advance(replaying - 10 * MINUTE)
        period = ("--from", format_time(START - 3 * DAY), "--to", format_time(START))
        output = self.folder / "replay"
        output.mkdir()
        with self._beside_the_daemon(
            "replay", *period, "--every", "1s", "--output", output / "rows.csv"
        ):
            eventually(lambda: any(output.iterdir()))
            self.delays["replay"] = self._follow(replaying)

    def _follow(self, peak):
        """Poll by the minute while a flare passes M5 and X1."""
        delays = []
        for now in range(peak - 2 * MINUTE, peak + 3 * MINUTE, MINUTE):
            before, published = len(self.steady.messages), time.monotonic()
            self._advance(now)
            self._drain(self.steady)
            news = [it for it in self.steady.messages[before:] if it["kind"] == "observed"]
            delays += [self._arrivals[it["id"]] - published for it in news]
        return delays

    @contextmanager
    def _beside_the_daemon(self, *command):
        """A command that is too long to wait for. It must still be at work at the end."""
        with subprocess.Popen(
            [sys.executable, "-m", "flared", "--config", self._config, *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            try:
                yield
                self.counts[f"alerts waited for {command[0]}"] += process.poll() is not None
            finally:
                process.kill()
