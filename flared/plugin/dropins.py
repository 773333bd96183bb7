"""The plugins that are not built in: what they offer, and the workers that run them."""

import logging
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self
from weakref import WeakSet

from flared.config.documents import suggest
from flared.config.settings import Settings
from flared.domain.errors import ConfigError
from flared.plugin.candidates import Candidate, find_candidates
from flared.plugin.catalogue import TURN_SECONDS, Catalogue, Plugin
from flared.plugin.errors import PluginError, UnknownNameError
from flared.plugin.importing import WorkerRegistry
from flared.plugin.limits import Limits
from flared.plugin.registry import Kind, Registry, check_name
from flared.plugin.shelf import Build, Ledger, Shelf, Version
from flared.plugin.worker import Worker

log = logging.getLogger(__name__)

# How long an import may hold up those who did not ask for that plugin by name.
PATIENCE = 10


class DropIns:
    """Each is imported in a worker, never here. Leaving its ``with`` ends every worker.

    A command sees the plugins as they were when it first asked. The daemon calls ``watch``.
    """

    def __init__(self, settings: Settings, only: list[Candidate] | None = None) -> None:
        self.settings = settings
        self._catalogue = Catalogue(
            lambda: find_candidates(self.settings.plugin_dirs) if only is None else only, self._read
        )
        self._lock = self._catalogue.changed
        self._workers: WeakSet[Worker] = WeakSet()
        self._gate = threading.Lock()
        self._resources = ExitStack()
        self._ledger, self._written = Ledger(), Ledger()
        self._is_watching = self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._catalogue.close()
        with self._lock:
            self._is_closed, workers = True, list(self._workers)
        for worker in workers:
            worker.close()
        self._resources.close()

    def watch(self) -> None:
        """Keep last good versions in the state folder, and make no listing wait for an import."""
        self._is_watching = True
        self._ledger, self._written = self._shelf.read(), self._shelf.read()
        self._ledger.errors.clear()
        self._catalogue.recall(self._ledger.imported.values())
        self.scan()

    def scan(self) -> None:
        """Notice what was added, changed or removed. Imports follow in the background."""
        self._catalogue.look()
        self._catalogue.read_due()
        self._record()

    def settle(self, patience: float = PATIENCE) -> list[Plugin]:
        """The plugins, once each import has ended or has taken ``patience`` seconds.

        One that the daemon has already found broken gets less.
        """

        def is_awaited(plugin: Plugin) -> bool:
            now = time.monotonic()
            is_refused = daemons.refusal(plugin.candidate, plugin.signature)
            allowed = TURN_SECONDS if is_refused else patience
            return plugin.is_pending and now - (plugin.importing_since or now) < allowed

        if any(it.is_pending for it in self.plugins()):
            daemons = Shelf.of_daemon(self.settings.state_dir).read()
            self._catalogue.read_due()
            self._catalogue.wait_for(lambda: not any(map(is_awaited, self.plugins())))
        return self.plugins()

    def plugins(self) -> list[Plugin]:
        return self._catalogue.plugins()

    def read(self, name: str) -> Plugin:
        """The first plugin of a name, once it has been tried to the end."""

        def namesake() -> Plugin:
            return next(it for it in self.plugins() if it.candidate.name == name)

        self._catalogue.read_due(namesake().candidate.name)
        self._catalogue.wait_for(lambda: not namesake().is_pending)
        return namesake()

    def names(self, kind: Kind) -> list[str]:
        if not self._is_watching:
            self.settle()
        return self.known(kind)

    def known(self, kind: Kind) -> list[str]:
        """The names that are offered by the plugins which have been read so far."""
        versions = [it.version for it in self.plugins()]
        return sorted({name for it in versions if it for name in it.offers.get(kind, [])})

    def owner(self, kind: Kind, name: str) -> Plugin | None:
        """The plugin that offers a name, or else one of that name which could never be imported."""
        plugins = self.plugins()
        offering = [it for it in plugins if it.version and it.version.has(kind, name)]
        unread = [it for it in plugins if not it.version and it.candidate.name == name]
        return next(iter(offering + unread), None)

    def may_offer(self, kind: Kind, name: str) -> bool:
        """Whether a name has an owner. A plugin of that name is tried before any other is."""
        given_up = time.monotonic() + (PATIENCE if self._is_watching else float("inf"))

        def is_known() -> bool:
            if owner := self.owner(kind, name):
                self._catalogue.read_due(owner.candidate.name)
                return not owner.is_pending or time.monotonic() > given_up
            self._catalogue.read_due()
            return not any(it.is_pending for it in self.plugins())

        self._catalogue.wait_for(is_known)
        return self.owner(kind, name) is not None

    def build(self, kind: Kind, name: str) -> Build:
        """The newest that could be imported. If there is none, the error says why."""
        if not (plugin := self.owner(kind, name)):
            choices = [*Registry.built_in().names(kind), *self.known(kind)]
            raise UnknownNameError(f"{name!r} is not among the {kind}; {suggest(name, choices)}")
        if not plugin.version:
            raise PluginError(plugin.problem or "it is still being imported")
        if "models" not in plugin.version.offers:
            return Build(plugin.version)
        versions = [it.version for it in self.plugins() if it.version not in (None, plugin.version)]
        steps = {"preprocessors", "representations"}
        return Build(plugin.version, tuple(it for it in versions if it and steps & set(it.offers)))

    def worker(
        self,
        build: Build,
        host: Callable[[], object],
        limits: Limits,
        linger: float | None = None,
        *,
        urgent: bool = False,
    ) -> Worker:
        """Workers start one at a time, so that many cannot swamp the machine, unless ``urgent``."""
        gate = None if urgent else self._gate
        with self._lock:
            if self._is_closed:
                raise PluginError("was stopped")
            self._workers.add(worker := Worker(host, build.plugin.code, limits, linger, gate))
        return worker

    def proven(self, model: str) -> Build | None:
        """The newest build of a model that has answered."""
        return self._ledger.proven.get(model)

    def report(self, model: str, error: str | None, proven: Build | None = None) -> None:
        with self._lock:
            self._ledger.errors[model] = error
            if proven:
                self._ledger.proven[model] = proven
        self._record()

    @cached_property
    def _shelf(self) -> Shelf:
        if self._is_watching:
            return Shelf.of_daemon(self.settings.state_dir)
        scratch = tempfile.TemporaryDirectory(prefix="flared-", ignore_cleanup_errors=True)
        return Shelf(Path(self._resources.enter_context(scratch)))

    def _read(self, plugin: Plugin, begin: Callable[[], None]) -> Version:
        version, name = self._shelf.take(plugin.candidate), plugin.candidate.name
        if plugin.version and replace(plugin.version, offers={}) == version:
            return plugin.version
        if version.form == "folder":
            check_name(name, "models")
            if name in Registry.built_in().names("models"):
                raise ConfigError(f"{name!r} is a bundled model; give the folder another name")
            return replace(version, offers={"models": [name]})
        build = Build(version)
        worker = self.worker(
            build, partial(WorkerRegistry.of, build), Limits.of(name, self.settings)
        )
        try:
            worker.start()
            begin()
            return replace(version, offers=worker.call("offers"))
        finally:
            worker.close()

    def _record(self) -> None:
        with self._lock:
            if not self._is_watching or self._is_closed:
                return
            plugins = self._catalogue.plugins(with_missing=True)
            imported = {it.candidate.location: it.version for it in plugins if it.version}
            models = {name for it in imported.values() for name in it.offers.get("models", [])}
            self._ledger = ledger = Ledger(
                imported=imported,
                refused={
                    it.candidate.location: (it.signature, it.problem)
                    for it in plugins
                    if it.problem
                },
                proven={name: it for name, it in self._ledger.proven.items() if name in models},
                errors={name: it for name, it in self._ledger.errors.items() if name in models},
            )
            if ledger == self._written:
                return
            try:
                self._shelf.write(ledger)
            except OSError as error:
                log.warning("cannot note the last good versions of plugins: %s", error)
                return
            self._written = ledger.model_copy(deep=True)
            if not self._catalogue.reads_under_way:
                proven = [it for build in ledger.proven.values() for it in build.versions]
                self._shelf.keep_only([*imported.values(), *proven])
