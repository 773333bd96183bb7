"""Copies of drop-ins. Workers run a copy, so that no later change alters what a version means."""

import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from flared.plugin.candidates import Candidate, Form, digest
from flared.plugin.errors import PluginError
from flared.plugin.registry import Kind

_LEDGER = "ledger.json"


@dataclass(frozen=True)
class Version:
    """One state of a plugin's files, with what it registers. An installed one is not copied."""

    origin: Candidate
    form: Form
    digest: str
    path: Path
    offers: dict[Kind, list[str]] = field(default_factory=dict)

    def has(self, kind: Kind, name: str) -> bool:
        return name in self.offers.get(kind, [])

    @property
    def code(self) -> str:
        """How the paths of its files start in a traceback."""
        return str(self.path)


@dataclass(frozen=True)
class Build:
    """A plugin, and the plugins whose recipe steps it may use."""

    plugin: Version
    steps: tuple[Version, ...] = ()

    @property
    def versions(self) -> tuple[Version, ...]:
        return self.plugin, *self.steps


class Ledger(BaseModel):
    """What the daemon knows of its drop-ins, for its next start and for ``flared plugins list``.

    Attributes:
        imported: By location, the newest version that could be imported.
        refused: By location, the signature of what is there now, and why it cannot be.
        proven: By model, the newest build that has answered.
        errors: By model, its last failure or None.
    """

    imported: dict[str, Version] = {}
    refused: dict[str, tuple[str | None, str]] = {}
    proven: dict[str, Build] = {}
    errors: dict[str, str | None] = {}

    def refusal(self, candidate: Candidate, signature: str | None) -> str | None:
        """Why these very files could not be imported."""
        seen, problem = self.refused.get(candidate.location, (None, None))
        return problem if seen == signature else None


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._copies = folder / "copies"

    @classmethod
    def of_daemon(cls, state_dir: Path) -> Self:
        return cls(state_dir / "drop-ins")

    def take(self, candidate: Candidate) -> Version:
        """The candidate as it is now."""
        form, files = candidate.form(), candidate.files()
        if form == "installed":
            return Version(candidate, form, digest(candidate.path, files), candidate.path)
        self._copies.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._copies, prefix=".") as scratch:
            staged = Path(scratch, "new", candidate.path.name)
            copies = [staged / it.relative_to(candidate.path) for it in files]
            for file, copy in zip(files, copies, strict=True):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            found = digest(staged, copies)
            kept = self._copies / f"{staged.name}-{found}"
            if not kept.exists():
                staged.parent.rename(kept)
        return Version(candidate, form, found, kept / staged.name)

    def keep_only(self, versions: Iterable[Version]) -> None:
        """Call it only while nothing is being taken."""
        for copy in set(self._copies.glob("*")) - {it.path.parent for it in versions}:
            shutil.rmtree(copy, ignore_errors=True)

    def read(self) -> Ledger:
        """An unreadable ledger costs only the memory of last good versions."""
        with suppress(OSError, ValidationError):
            return Ledger.model_validate_json((self._folder / _LEDGER).read_bytes())
        return Ledger()

    def write(self, ledger: Ledger) -> None:
        self._folder.mkdir(exist_ok=True)
        staged = self._folder / f".{_LEDGER}"
        staged.write_text(ledger.model_dump_json())
        staged.replace(self._folder / _LEDGER)


def check_unchanged(version: Version) -> None:
    """Refuse to run anything under a digest that is not its own."""
    if digest(version.path, replace(version.origin, path=version.path).files()) != version.digest:
        raise PluginError(f"{version.path} has changed since it was read")
