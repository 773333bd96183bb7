"""Checks of what is on this machine."""

import os
import shutil
from collections.abc import Callable, Generator
from pathlib import Path
from typing import get_args

from flared.config.documents import suggest
from flared.config.settings import Device, Settings
from flared.domain.errors import StoreError
from flared.domain.forecasts import ModelCard
from flared.domain.targets import ALERT_TARGETS
from flared.forecast.issuing import issue
from flared.forecast.lineup import enabled_models, load_model
from flared.forecast.runners import fit_for_its_post
from flared.plugin.registry import Kind, Registry
from flared.plugin.runtime import Runtime
from flared.service.doctor.finding import Finding
from flared.snapshot.snapshot import Snapshot
from flared.store.folder import database_bytes, database_files
from flared.store.integrity import refuse_damage
from flared.store.state import State

_LOW_SPACE_BYTES = 10**9
_NO_SPACE_BYTES = 10**8


def configuration(load: Callable[[], Settings]) -> Generator[Finding, None, Settings]:
    settings = load()
    yield Finding("ok", "valid")
    return settings


def state(folder: Path) -> Generator[Finding, None, State]:
    opened = State(folder)
    refuse_damage(opened.database)
    if not all(os.access(it, os.W_OK) for it in (folder, *database_files(folder)) if it.exists()):
        raise StoreError(f"{folder} cannot be written. Run as the user who owns it.")
    yield Finding("ok", f"{opened.database.path} is sound, {database_bytes(folder) / 1e6:,.1f} MB")
    if (free := shutil.disk_usage(folder).free) < _LOW_SPACE_BYTES:
        yield Finding(
            "problem" if free < _NO_SPACE_BYTES else "warning",
            f"only {free / 1e6:.0f} MB are free there",
            "Make room on that file system, or set a retention.",
        )
    return opened


def plugins(load: Callable[[], Registry]) -> Generator[Finding, None, Registry]:
    registry = load()
    counts = ", ".join(f"{len(registry.names(kind))} {kind}" for kind in get_args(Kind))
    yield Finding("ok", counts)
    for plugin in registry.drop_ins.settle() if registry.drop_ins else []:
        if plugin.problem or plugin.is_pending:
            text = f"{plugin.candidate.name}: {plugin.problem or 'its import has not finished'}"
            yield Finding("problem", text, f"Mend or remove {plugin.candidate.location}.")
    return registry


def device(wanted: Device) -> Generator[Finding, None, Runtime]:
    runtime = Runtime(wanted)
    yield Finding("ok", f"{wanted}: models run on {runtime.provider}")
    return runtime


def models(
    settings: Settings, registry: Registry, state: State, runtime: Runtime
) -> Generator[Finding, None, list[ModelCard]]:
    """Run each model on the present data, and store nothing. Gives the cards of those that load."""
    cards = []
    known = registry.names("models")
    for name in sorted(set(settings.models) - set(known)):
        yield Finding("warning", f"models.{name}: no such model; {suggest(name, known)}")
    now = int(state.clock())
    snapshot = Snapshot(state.observations.history(now, now), [now])
    for name in enabled_models(settings, registry):
        is_official = name == settings.forecast.official
        try:
            model = load_model(name, settings, registry, runtime)
            cards.append(fit_for_its_post(name, model.card, settings))
            forecasts = issue(name, model, snapshot, settings.forecast.targets | ALERT_TARGETS)
        except Exception as error:
            otherwise = "change forecast.official" if is_official else f"disable models.{name}"
            yield Finding("problem", f"{name}: {error}", f"Reinstall or mend it, or {otherwise}.")
        else:
            bases = ", ".join(forecasts.samples["basis"].unique())
            outcome = f"forecasts from {bases}" if bases else "runs, and lacks the data to forecast"
            yield Finding("ok", f"{name}{' (official)' if is_official else ''} {outcome}")
    return cards
