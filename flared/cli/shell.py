"""What every command shares: its settings, state and plugins, each opened on first use."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from flared.config.settings import Settings
    from flared.plugin.registry import Registry
    from flared.store.state import State


@dataclass
class Invocation:
    config: Path | None
    resources: ExitStack = field(default_factory=ExitStack)

    @staticmethod
    def of(context: typer.Context) -> Invocation:
        invocation: Invocation = context.obj
        return invocation

    @cached_property
    def settings(self) -> Settings:
        from flared.config.loading import load_settings

        return load_settings(self.config)

    @cached_property
    def state(self) -> State:
        from flared.store.state import State

        return State(self.settings.state_dir)

    @cached_property
    def registry(self) -> Registry:
        from flared.plugin.dropins import DropIns
        from flared.plugin.registry import Registry

        return Registry.built_in(self.resources.enter_context(DropIns(self.settings)))


def parsed_by(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """An option's parser that shows the value and the remedy when it fails."""

    def parser(text: str) -> Any:
        try:
            return parse(text)
        except ValueError as error:
            raise typer.BadParameter(f"{text!r}: {error}") from None

    return parser
