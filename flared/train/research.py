"""Importing what only an extra for training installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from flared.domain.errors import ConfigError


@contextmanager
def research_extra(extra: str = "research") -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConfigError(
            f"training this recipe needs {error.name}, which is not installed; install flared's "
            f"{extra} extra: pip install 'flared[{extra}]'"
        ) from error
