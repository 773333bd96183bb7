"""Which models run."""

import logging
from pathlib import Path

from flared.config.settings import BUILT_IN_OFFICIAL, OFF_BY_DEFAULT, ModelSettings, Settings
from flared.domain.errors import FlaredError, ModelError
from flared.models.loading import open_folder
from flared.plugin.errors import PluginError
from flared.plugin.limits import Limits
from flared.plugin.models import Model, ModelContext
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime

log = logging.getLogger(__name__)


def is_enabled(name: str, settings: Settings) -> bool:
    """The official model runs whatever its switch says, and so does the one that stands in."""
    needed = (settings.forecast.official, BUILT_IN_OFFICIAL)
    unlisted = ModelSettings(enabled=name not in OFF_BY_DEFAULT)
    return name in needed or settings.models.get(name, unlisted).enabled


def enabled_models(settings: Settings, registry: Registry) -> list[str]:
    """The official model, even if there is no such, then every other that is not switched off."""
    names = dict.fromkeys([settings.forecast.official, *registry.names("models")])
    return [it for it in names if is_enabled(it, settings)]


def context_of(name: str, settings: Settings, registry: Registry, runtime: Runtime) -> ModelContext:
    options = settings.models.get(name, ModelSettings()).options
    return ModelContext(registry, runtime, options, limits=Limits.of(name, settings))


def load_model(name: str, settings: Settings, registry: Registry, runtime: Runtime) -> Model:
    model: Model = registry.factory("models", name)(context_of(name, settings, registry, runtime))
    return model


def chosen_models(names: list[str], settings: Settings, registry: Registry) -> dict[str, Model]:
    """Models by name or by folder. With none given, every enabled one but drop-ins that fail."""
    runtime = Runtime(settings.device)
    models = {}
    for name in names or enabled_models(settings, registry):
        try:
            models[name] = _chosen(name, settings, registry, runtime)
        except FlaredError as error:
            if not names and name not in registry.added("models"):
                log.warning("model %s is left out: %s", name, error)
            elif isinstance(error, PluginError):
                raise ModelError(f"model {name} cannot be loaded: {error}") from error
            else:
                raise
    for plugin in registry.drop_ins.plugins() if registry.drop_ins and not names else []:
        if plugin.is_pending:
            log.warning(
                "plugin %s is left out, as its import is slow; name it with --model",
                plugin.candidate.name,
            )
    return models


def _chosen(name: str, settings: Settings, registry: Registry, runtime: Runtime) -> Model:
    if name not in registry.added("models") and Path(name).is_dir():
        is_drop_in = (
            registry.drop_ins
            and Path(name).name == name
            and registry.drop_ins.may_offer("models", name)
        )
        if not is_drop_in:
            return open_folder(Path(name), ModelContext(registry, runtime))
    return load_model(name, settings, registry, runtime)
