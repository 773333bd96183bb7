"""The hooks. Each only collects things; behaviour lives on what is registered."""

from collections.abc import Callable
from typing import Any, Protocol

import pluggy

# It rises with any change that could break a plugin. A plugin states its own as FLARED_API.
API_VERSION = 1

hookspec = pluggy.HookspecMarker("flared")
hookimpl = pluggy.HookimplMarker("flared")

Factory = Callable[..., Any]


class Register(Protocol):
    def __call__(self, name: str, factory: Factory | str) -> None:
        """Offer a factory, or a ``module:attribute`` path to one that is imported on first use."""


@hookspec
def register_sources(register: Register) -> None:
    """Feeds of observations: see ``Source``."""


@hookspec
def register_preprocessors(register: Register) -> None:
    """Recipe steps that clean or scale windows: see ``Step``."""


@hookspec
def register_representations(register: Register) -> None:
    """Recipe steps that turn windows into features: see ``Step``."""


@hookspec
def register_samplers(register: Register) -> None:
    """Recipe steps that choose or make up training samples: see ``Sampler``."""


@hookspec
def register_estimators(register: Register) -> None:
    """Learning algorithms for recipes: see ``Estimator``."""


@hookspec
def register_models(register: Register) -> None:
    """Forecast models: see ``Model``."""


@hookspec
def register_sinks(register: Register) -> None:
    """Destinations for alerts: see ``Sink``."""
