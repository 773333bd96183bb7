"""What plugins there are, and whether each works."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, get_args

from flared.config.settings import Settings
from flared.forecast.issuing import issue
from flared.forecast.lineup import is_enabled, load_model
from flared.plugin.catalogue import Plugin
from flared.plugin.dropins import PATIENCE, DropIns
from flared.plugin.registry import Kind, Registry
from flared.plugin.runtime import Runtime
from flared.plugin.shelf import Ledger, Shelf
from flared.testing.samples import COMPLETE, sample_snapshots

_TRIALS_AT_ONCE = 8


@dataclass
class Entry:
    """``state`` is official, shadow, off or ready, or else failing if there is an ``error``."""

    name: str
    kind: str
    origin: str
    state: str
    error: str | None = None


def list_plugins(settings: Settings) -> list[Entry]:
    """A model's error is the daemon's, if that has run these files, and else from a trial here."""
    ledger = Shelf.of_daemon(settings.state_dir).read()
    with ThreadPoolExecutor(_TRIALS_AT_ONCE) as pool, DropIns(settings) as drop_ins:
        registry = Registry.built_in(drop_ins)
        entries = [
            _entry(it, kind, "built in", settings)
            for kind in get_args(Kind)
            for it in registry.added(kind)
        ]
        found = [it for plugin in drop_ins.settle() for it in _entries(plugin, ledger, settings)]
        entries += [entry for entry, _ in found]
        untried = [entry for entry, is_untried in found if is_untried]
        runtime, snapshot = Runtime(settings.device), sample_snapshots()[COMPLETE]
        loads = [pool.submit(load_model, it.name, settings, registry, runtime) for it in untried]
        wait(loads)
        targets = settings.forecast.targets
        trials: list[Future[Any]] = [
            it if it.exception() else pool.submit(issue, "", it.result(), snapshot, targets)
            for it in loads
        ]
        wait(trials, PATIENCE)
        for entry, trial in zip(untried, trials, strict=True):
            error = trial.exception() if trial.done() else f"no answer within {PATIENCE}s"
            entry.error = str(error) if error else None
    for entry in (it for it in entries if it.error):
        entry.state = "failing"
    return entries


def _entry(name: str, kind: Kind, origin: str, settings: Settings) -> Entry:
    state = "ready"
    if kind == "models":
        state = "shadow" if is_enabled(name, settings) else "off"
        state = "official" if name == settings.forecast.official else state
    return Entry(name, kind.removesuffix("s"), origin, state)


def _entries(plugin: Plugin, ledger: Ledger, settings: Settings) -> Iterator[tuple[Entry, bool]]:
    name, origin = plugin.candidate.name, plugin.candidate.location
    served = ledger.imported.get(origin)
    if not plugin.version:
        error = plugin.problem or ledger.refusal(plugin.candidate, plugin.signature)
        error = error or f"its import has not finished within {PATIENCE}s"
        remains = " (the daemon keeps its last good version)" if served else ""
        yield Entry(name, "plugin", origin, "failing", error + remains), False
        return
    for kind, names in plugin.version.offers.items():
        for entry in (_entry(it, kind, origin, settings) for it in names):
            is_running = entry.state in ("official", "shadow")
            is_served = bool(served and served.digest == plugin.version.digest)
            if is_running and is_served:
                entry.error = ledger.errors.get(entry.name)
            yield entry, is_running and not (is_served and entry.name in ledger.errors)
