"""Which drop-ins there are, as their files come, change and go."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from flared.domain.backoff import Backoff
from flared.domain.errors import FlaredError
from flared.plugin.candidates import Candidate
from flared.plugin.errors import PluginError
from flared.plugin.shelf import Version

log = logging.getLogger(__name__)

# Plugins are imported one after another, but one that takes longer than this goes on alone.
TURN_SECONDS = 2
_RETRY_SECONDS = 30
# A plugin that is deleted and copied in again within this time still has its last good version.
_ABSENCE_SECONDS = 60


@dataclass
class Plugin:
    """One drop-in.

    Attributes:
        version: The newest that could be imported.
        problem: Why what is there now cannot be.
        is_pending: What is there now has not been tried to the end yet.
        reading: The thread that is trying it.
        importing_since: When the plugin's own code began to run, in that try.
    """

    candidate: Candidate
    version: Version | None = None
    problem: str | None = None
    is_pending: bool = True
    is_due: bool = False
    signature: str | None = None
    reading: threading.Thread | None = None
    importing_since: float | None = None
    missing_since: float | None = None
    backoff: Backoff = field(default_factory=lambda: Backoff(_RETRY_SECONDS, time.monotonic, 32))


class Catalogue:
    """``read`` makes a version of what is there now, or raises. It is called in the background.

    It calls its second argument just before the plugin's own code runs.
    """

    def __init__(
        self,
        find: Callable[[], Iterable[Candidate]],
        read: Callable[[Plugin, Callable[[], None]], Version],
    ) -> None:
        self.changed = threading.Condition()
        self.reads_under_way = 0
        self._find, self._read_version = find, read
        self._plugins: dict[str, Plugin] = {}
        self._has_looked = self._has_reader = self._is_closed = False

    def recall(self, versions: Iterable[Version]) -> None:
        self._plugins = {it.origin.location: Plugin(it.origin, it) for it in versions}

    def close(self) -> None:
        with self.changed:
            self._is_closed = True
            self.changed.notify_all()

    def plugins(self, *, with_missing: bool = False) -> list[Plugin]:
        with self.changed:
            if not self._has_looked:
                self.look()
            every = self._plugins.values()
            return [replace(it) for it in every if with_missing or it.missing_since is None]

    def look(self) -> None:
        """Notice what was added, changed or removed, and what is due another try."""
        with self.changed:
            self._has_looked, now = True, time.monotonic()
            present = {it.location: it for it in self._find()}
            for location in self._plugins.keys() - present.keys():
                if (plugin := self._plugins[location]).missing_since is None:
                    log.info("plugin %s has been removed", plugin.candidate.name)
                    plugin.missing_since, plugin.signature, plugin.is_due = now, None, False
                elif now - plugin.missing_since > _ABSENCE_SECONDS:
                    del self._plugins[location]
            for location, candidate in present.items():
                plugin = self._plugins.setdefault(location, Plugin(candidate))
                plugin.candidate, plugin.missing_since = candidate, None
                if (signature := candidate.signature()) != plugin.signature:
                    plugin.signature = signature
                    plugin.reading = plugin.importing_since = None
                    plugin.is_pending = plugin.is_due = True
                    plugin.backoff.succeeded()
                elif plugin.problem and not (plugin.reading or plugin.backoff.waiting):
                    plugin.is_due = True

    def read_due(self, name: str | None = None) -> None:
        """Start on the plugins that are due: all of them, or those of one name."""
        with self.changed:
            due = [
                it
                for it in self._plugins.values()
                if it.is_due and name in (None, it.candidate.name)
            ]
            if due and (name or not self._has_reader):
                self._has_reader |= not name
                threading.Thread(target=self._read_in_turn, args=(name,), daemon=True).start()

    def wait_for(self, condition: Callable[[], bool]) -> None:
        with self.changed:
            while not (condition() or self._is_closed):
                self.changed.wait(0.25)

    def _read_in_turn(self, name: str | None) -> None:
        while reading := self._claim(name, begun := threading.Event()):
            reading.start()
            begun.wait()
            reading.join(TURN_SECONDS)

    def _claim(self, name: str | None, begun: threading.Event) -> threading.Thread | None:
        with self.changed:
            # What is new comes before another try of what has failed.
            for plugin in sorted(self._plugins.values(), key=lambda it: not it.is_pending):
                if plugin.is_due and name in (None, plugin.candidate.name) and not self._is_closed:
                    arguments = plugin, replace(plugin), begun
                    plugin.reading = threading.Thread(
                        target=self._read, args=arguments, daemon=True
                    )
                    plugin.is_due = False
                    self.reads_under_way += 1
                    return plugin.reading
            self._has_reader &= bool(name)
            return None

    def _read(self, plugin: Plugin, claimed: Plugin, begun: threading.Event) -> None:
        def is_current() -> bool:
            return plugin.reading is threading.current_thread() and not self._is_closed

        def begin() -> None:
            begun.set()
            if is_current():
                plugin.importing_since = time.monotonic()

        outcome: Version | Exception
        try:
            outcome = self._read_version(claimed, begin)
        except Exception as error:
            outcome = error
        begun.set()
        with self.changed:
            self.reads_under_way -= 1
            if is_current():
                self._conclude(plugin, outcome)
            self.changed.notify_all()

    def _conclude(self, plugin: Plugin, outcome: Version | Exception) -> None:
        name = plugin.candidate.name
        plugin.is_pending, plugin.reading, plugin.importing_since = False, None, None
        if isinstance(outcome, Version):
            outcome = self._clash(plugin, outcome) or outcome
        if isinstance(outcome, Version):
            if outcome != plugin.version:
                log.info("plugin %s has been read", name)
            plugin.version, plugin.problem = outcome, None
            return
        problem = str(outcome) if isinstance(outcome, FlaredError | OSError) else repr(outcome)
        if problem != plugin.problem:
            remains = "; its last good version stays" if plugin.version else ""
            log.error("plugin %s cannot be loaded%s: %s", name, remains, problem)
        plugin.problem = problem
        plugin.backoff.failed()

    def _clash(self, plugin: Plugin, version: Version) -> PluginError | None:
        others = [
            it.version
            for it in self._plugins.values()
            if it is not plugin and it.version and it.missing_since is None
        ]
        for kind, names in version.offers.items():
            for name, other in (
                (name, it) for name in names for it in others if it.has(kind, name)
            ):
                return PluginError(
                    f"{name!r} is already among the {kind}, from {other.origin.location}; "
                    "choose another name"
                )
        return None
