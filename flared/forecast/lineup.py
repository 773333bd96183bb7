"""Which models run."""

from pathlib import Path

from flared.config.documents import suggest
from flared.config.settings import ModelSettings, Settings
from flared.domain.errors import ConfigError
from flared.models.loading import open_folder
from flared.plugin.models import Model, ModelContext
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime


def enabled_models(settings: Settings, registry: Registry) -> list[str]:
    """The official model, then every other one that is not switched off."""
    names, official = registry.names("models"), settings.forecast.official
    if official not in names:
        raise ConfigError(
            f"forecast.official: {official!r}: there is no such model; {suggest(official, names)}"
        )
    switched_off = {name for name, model in settings.models.items() if not model.enabled}
    return [official, *(it for it in names if it != official and it not in switched_off)]


def load_model(name: str, settings: Settings, registry: Registry, runtime: Runtime) -> Model:
    options = settings.models.get(name, ModelSettings()).options
    model: Model = registry.factory("models", name)(ModelContext(registry, runtime, options))
    return model


def chosen_models(names: list[str], settings: Settings, registry: Registry) -> dict[str, Model]:
    """Models by name or by folder; every enabled one if none is given."""
    runtime = Runtime(settings.device)
    models = {}
    for name in names or enabled_models(settings, registry):
        if name in registry.names("models") or not Path(name).is_dir():
            models[name] = load_model(name, settings, registry, runtime)
        else:
            models[name] = open_folder(Path(name), ModelContext(registry, runtime))
    return models
