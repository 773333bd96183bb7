"""Everything that plugins have registered, by kind and name."""

import pkgutil
import re
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Literal, Self, get_args

import pluggy

from flared.config.documents import suggest
from flared.domain.errors import ConfigError
from flared.plugin import hooks
from flared.plugin.errors import UnknownNameError
from flared.plugin.hooks import Factory

if TYPE_CHECKING:
    from flared.plugin.dropins import DropIns

Kind = Literal[
    "sources", "preprocessors", "representations", "samplers", "estimators", "models", "sinks"
]

BUILT_INS = (
    "flared.sources.builtin",
    "flared.preprocess.builtin",
    "flared.represent.builtin",
    "flared.train.builtin",
    "flared.models.builtin",
    "flared.alerts.builtin",
)

# What stands in for each kind of drop-in, whose own code runs only in a worker.
_PROXIES: dict[Kind, str] = {
    "sources": "flared.sources.isolated:IsolatedSource",
    "preprocessors": "flared.plugin.isolated_steps:IsolatedStep",
    "representations": "flared.plugin.isolated_steps:IsolatedStep",
    "samplers": "flared.plugin.isolated_steps:IsolatedSampler",
    "estimators": "flared.plugin.isolated_steps:IsolatedEstimator",
    "models": "flared.forecast.isolated:open_drop_in",
    "sinks": "flared.plugin.isolated_sinks:isolated_sink",
}


class Registry:
    """What has been added runs in this process, and ``drop_ins`` run in workers."""

    def __init__(self, drop_ins: "DropIns | None" = None) -> None:
        self.drop_ins = drop_ins
        self._factories: dict[Kind, dict[str, Factory | str]] = {it: {} for it in get_args(Kind)}

    @classmethod
    def built_in(cls, drop_ins: "DropIns | None" = None) -> Self:
        registry = cls(drop_ins)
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

    def added(self, kind: Kind) -> list[str]:
        """The names that are not drop-ins."""
        return list(self._factories[kind])

    def names(self, kind: Kind) -> list[str]:
        return self.added(kind) + (self.drop_ins.names(kind) if self.drop_ins else [])

    def factory(self, kind: Kind, name: str) -> Factory:
        if factory := self._factories[kind].get(name):
            return pkgutil.resolve_name(factory) if isinstance(factory, str) else factory
        if self.drop_ins and self.drop_ins.may_offer(kind, name):
            return partial(pkgutil.resolve_name(_PROXIES[kind]), self.drop_ins, kind, name)
        raise UnknownNameError(
            f"{name!r} is not among the {kind}; {suggest(name, self.names(kind))}"
        )

    def _collect(self, manager: pluggy.PluginManager, kind: Kind) -> dict[str, Factory | str]:
        offered: dict[str, Factory | str] = {}

        def register(name: str, factory: Factory | str) -> None:
            if name in offered or name in self._factories[kind]:
                raise ConfigError(f"{name!r} is already among the {kind}; choose another name")
            check_name(name, kind)
            if not (callable(factory) or isinstance(factory, str)):
                raise ConfigError(f"register {name!r} with a class or a function, not an instance")
            offered[name] = factory

        getattr(manager.hook, f"register_{kind}")(register=register)
        return offered


def check_name(name: object, kind: Kind) -> None:
    """Names go into metrics, CSV files and the configuration."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}", name):
        raise ConfigError(
            f"{name!r} cannot be a name: use up to 64 letters, digits and _.+-, "
            "and start with a letter or a digit"
        )
    if kind == "models" and name.lower() == "swpc":
        raise ConfigError(f"{name!r} names SWPC's own forecast in the scores; choose another name")
