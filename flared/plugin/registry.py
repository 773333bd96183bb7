"""Everything that plugins have registered, by kind and name."""

import pkgutil
from importlib import import_module
from typing import Literal, get_args

import pluggy

from flared.config.documents import suggest
from flared.domain.errors import ConfigError
from flared.plugin import hooks
from flared.plugin.hooks import Factory

Kind = Literal["sources", "preprocessors", "representations", "estimators", "models", "sinks"]

BUILT_INS = (
    "flared.sources.builtin",
    "flared.preprocess.builtin",
    "flared.represent.builtin",
    "flared.train.builtin",
    "flared.models.builtin",
    "flared.alerts.builtin",
)


class Registry:
    def __init__(self) -> None:
        self._factories: dict[Kind, dict[str, Factory | str]] = {it: {} for it in get_args(Kind)}

    @classmethod
    def built_in(cls) -> "Registry":
        registry = cls()
        for module in BUILT_INS:
            registry.add(import_module(module))
        return registry

    def add(self, plugin: object) -> None:
        """Call one plugin's hooks. If it fails, none of what it offered is kept."""
        manager = pluggy.PluginManager("flared")
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        offers = {kind: self._collect(manager, kind) for kind in self._factories}
        for kind, offered in offers.items():
            self._factories[kind].update(offered)

    def names(self, kind: Kind) -> list[str]:
        return list(self._factories[kind])

    def factory(self, kind: Kind, name: str) -> Factory:
        factory = self._factories[kind].get(name)
        if factory is None:
            raise ConfigError(
                f"{name!r} is not among the {kind}; {suggest(name, self.names(kind))}"
            )
        return pkgutil.resolve_name(factory) if isinstance(factory, str) else factory

    def _collect(self, manager: pluggy.PluginManager, kind: Kind) -> dict[str, Factory | str]:
        offered: dict[str, Factory | str] = {}

        def register(name: str, factory: Factory | str) -> None:
            if name in offered or name in self._factories[kind]:
                raise ConfigError(f"{name!r} is already among the {kind}; choose another name")
            offered[name] = factory

        getattr(manager.hook, f"register_{kind}")(register=register)
        return offered
