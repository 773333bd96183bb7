"""Pollers for drop-in sources, as their plugins come, change and go."""

from dataclasses import dataclass

from flared.config.settings import Settings
from flared.domain.backoff import Backoff
from flared.domain.times import MINUTE
from flared.plugin.dropins import DropIns
from flared.plugin.registry import Registry
from flared.plugin.shelf import Build
from flared.sources.polling import Poller, pollers
from flared.store.state import State


@dataclass
class _Feed:
    backoff: Backoff
    tried: Build | None = None
    running: Build | None = None
    poller: Poller | None = None


class DropInSources:
    """A new version that cannot be set up leaves the running one in place, and is tried again."""

    def __init__(self, drop_ins: DropIns, registry: Registry, state: State) -> None:
        self._drop_ins, self._registry, self._state = drop_ins, registry, state
        self._feeds: dict[str, _Feed] = {}

    def pollers(self, settings: Settings) -> list[Poller]:
        self._feeds = {
            name: self._feeds.get(name) or _Feed(Backoff(MINUTE, self._state.clock, 16))
            for name in self._drop_ins.known("sources")
        }
        for name, feed in self._feeds.items():
            build = self._drop_ins.build("sources", name)
            if build == feed.running or (build == feed.tried and feed.backoff.waiting):
                continue
            feed.tried = build
            if ready := pollers(settings, self._registry, self._state, [name]):
                feed.running, feed.poller = build, ready[0]
                feed.backoff.succeeded()
            else:
                feed.backoff.failed()
        return [it.poller for it in self._feeds.values() if it.poller]
