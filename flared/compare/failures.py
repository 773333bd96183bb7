"""One recipe's failure costs no other its result."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from flared.domain.errors import FlaredError

Key = TypeVar("Key", bound=Hashable)


@contextmanager
def attempt(failures: dict[Key, str], *keys: Key) -> Iterator[None]:
    """If the block fails, note the reason under each key and go on."""
    try:
        yield
    except Exception as error:  # Libraries and plugins raise anything.
        kind = "" if isinstance(error, FlaredError) else f"{type(error).__name__}: "
        failures.update(dict.fromkeys(keys, kind + " ".join(str(error).split())))
