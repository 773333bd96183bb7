"""What the commands that train and test share."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flared.cli.progress import shown_progress
from flared.cli.shell import Invocation
from flared.domain.errors import DataError
from flared.plugin.models import ModelContext
from flared.plugin.runtime import Runtime
from flared.sources.files.importing import import_archives
from flared.store.state import State
from flared.train.workshop import Workshop


@contextmanager
def open_workshop(shell: Invocation, archives: list[Path] | None) -> Iterator[Workshop]:
    """On the configured store, or on archives imported into a temporary one."""
    context = ModelContext(shell.registry, Runtime(shell.settings.device))
    with shown_progress() as progress, tempfile.TemporaryDirectory(prefix="flared-") as scratch:
        store = (State(Path(scratch)) if archives else shell.state).observations
        if archives:
            import_archives(archives, store, progress)
        yield Workshop(store, context, progress)


def create_folder(path: Path) -> None:
    """Called before long work, so that a place that cannot take the results is refused at once."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"cannot create {path}: {error.strerror}") from error
