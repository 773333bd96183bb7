"""Running a plugin as flared would, in workers, and saying what to fix."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from flared.config.settings import ModelSettings, Settings
from flared.domain.errors import ConfigError, FlaredError
from flared.plugin.candidates import Candidate, find_candidates
from flared.plugin.dropins import DropIns
from flared.plugin.models import ModelContext
from flared.plugin.registry import Kind, Registry
from flared.plugin.runtime import Runtime
from flared.testing.checks import CHECKS, Bench, Level


@dataclass(frozen=True)
class Finding:
    level: Level
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.level:<8} {self.subject}: {self.text}"


def check_plugin(
    plugin: str | PathLike[str],
    options: Mapping[str, Any] | None = None,
    *,
    live: bool = False,
    settings: Settings | None = None,
) -> list[Finding]:
    """Check everything that a plugin registers, on simulated inputs.

    Args:
        plugin: A file, a package, a model folder, or the name of an installed plugin.
        options: For what it registers, over any in ``settings``.
        live: Have a sink send a test alert, and a source fetch. Otherwise they are only set up.
    """
    with tempfile.TemporaryDirectory(prefix="flared-") as scratch:
        settings = settings or Settings(state_dir=Path(scratch))
        settings = settings.model_copy(update={"state_dir": Path(scratch)})
        candidates = _with_its_neighbours(Path(plugin), settings)
        with DropIns(settings, candidates) as drop_ins:
            read = drop_ins.read(candidates[0].name)
            if not read.version:
                return [Finding("problem", read.candidate.name, str(read.problem))]
            registry = Registry.built_in(drop_ins)
            return [
                finding
                for kind, names in read.version.offers.items()
                for name in names
                for finding in _findings(kind, name, registry, settings, options or {}, live)
            ]


def assert_plugin_works(
    plugin: str | PathLike[str], options: Mapping[str, Any] | None = None, *, live: bool = False
) -> None:
    """For pytest: fail with each problem that ``check_plugin`` finds."""
    problems = [it for it in check_plugin(plugin, options, live=live) if it.level == "problem"]
    if problems:
        raise AssertionError("\n".join(map(str, problems)))


def _with_its_neighbours(path: Path, settings: Settings) -> list[Candidate]:
    """The plugin comes first. The others are read only if it uses a recipe step of theirs."""
    found = find_candidates(settings.plugin_dirs)
    named = [it for it in found if it.name == str(path)]
    if not (path.exists() or named):
        raise ConfigError(f"{path} does not exist, and no plugin has that name")
    own = Candidate.at(path) if path.exists() else named[0]
    return [own, *(it for it in found if it.name != own.name)]


def _findings(
    kind: Kind,
    name: str,
    registry: Registry,
    settings: Settings,
    options: Mapping[str, Any],
    live: bool,
) -> Iterator[Finding]:
    configured = settings.models.get(name, ModelSettings()).options if kind == "models" else {}
    context = ModelContext(registry, Runtime(settings.device), {**configured, **options})
    subject = f"{kind.removesuffix('s')} {name}"
    try:
        for level, text in CHECKS[kind](
            registry.factory(kind, name), Bench(settings, context, live)
        ):
            yield Finding(level, subject, text)
    except FlaredError as error:
        yield Finding("problem", subject, str(error))
