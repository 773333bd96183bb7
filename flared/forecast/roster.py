"""A lane for each model that runs live, as drop-ins come and go."""

import threading
from collections.abc import Iterator
from dataclasses import replace

from flared.config.settings import BUILT_IN_OFFICIAL, Settings
from flared.domain.times import Clock
from flared.forecast.lane import Lane
from flared.forecast.lineup import context_of, is_enabled
from flared.forecast.runners import DropIn, InProcess, Runner
from flared.plugin.dropins import DropIns
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime


class Roster:
    def __init__(
        self, settings: Settings, registry: Registry, runtime: Runtime, clock: Clock
    ) -> None:
        self._settings, self._registry, self._runtime = settings, registry, runtime
        self._clock = clock
        self._drop_ins = registry.drop_ins or DropIns(settings, only=[])
        self._lanes: dict[str, Lane] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def lane(self, name: str) -> Lane:
        with self._lock:
            if name not in self._lanes:
                self._lanes[name] = Lane(name, self._runner(name))
            if self._is_closed:
                self._lanes[name].close()
            return self._lanes[name]

    def await_lane(self, name: str) -> Lane:
        """A model's lane, once the plugin that offers it has been read."""
        if name not in self._registry.added("models"):
            self._drop_ins.may_offer("models", name)
        return self.lane(name)

    def lanes(self) -> list[Lane]:
        """Those of the models that there are now: the official one first, and drop-ins last."""
        offered = [*self._registry.added("models"), *self._drop_ins.known("models")]
        enabled = [it for it in offered if is_enabled(it, self._settings)]
        names = dict.fromkeys([self._settings.forecast.official, BUILT_IN_OFFICIAL, *enabled])
        return list(map(self.lane, names))

    def as_they_are_ready(self) -> Iterator[Lane]:
        """Look at the drop-ins again. Lanes whose plugin has changed come when it has been read."""
        yield from (it for it in self.lanes() if isinstance(it.runner, InProcess))
        self._drop_ins.scan()
        lanes = self.lanes()
        for name in self._lanes.keys() - {it.name for it in lanes}:
            with self._lock:
                gone = self._lanes.pop(name, None)
            if gone:
                gone.close()
        for lane in lanes:
            if not ((owner := self._drop_ins.owner("models", lane.name)) and owner.is_pending):
                yield lane
        self._drop_ins.settle()
        yield from self.lanes()

    def errors(self) -> dict[str, str | None]:
        """A plugin that has never been imported counts as a model, since it may be one."""
        unread = {
            it.candidate.name: it.problem
            for it in self._drop_ins.plugins()
            if it.problem and not it.version and is_enabled(it.candidate.name, self._settings)
        }
        running = {it.name: it.error for it in self.lanes()}
        return running | {name: it for name, it in unread.items() if name not in running}

    def close(self) -> None:
        with self._lock:
            self._is_closed, lanes = True, list(self._lanes.values())
        for lane in lanes:
            lane.close()

    def _runner(self, name: str) -> Runner:
        settings = self._settings
        context = context_of(name, settings, self._registry, self._runtime)
        context = replace(context, cache=settings.state_dir / "cache" / name)
        if name in self._registry.added("models"):
            return InProcess(
                name, lambda: self._registry.factory("models", name)(context), settings
            )
        return DropIn(name, settings, self._drop_ins, context, self._clock)
