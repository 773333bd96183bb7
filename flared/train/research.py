"""Importing what only the research extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from flared.domain.errors import ConfigError


@contextmanager
def research_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConfigError(
            f"training this recipe needs {error.name}, which is not installed; install flared's "
            "research extra: pip install 'flared[research]'"
        ) from error
