"""What a source of observations is."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import pandas as pd

from flared.config.sources import SourceSettings
from flared.domain.tables import Coverage, Records, Table
from flared.domain.times import Clock


@dataclass(frozen=True)
class Skipped:
    """Rows that were left out because they could not be read."""

    count: int


@dataclass(frozen=True)
class Fault:
    """A failure that the source worked around. It is reported, and polling keeps its pace."""

    message: str


Delivery = Records | Coverage | Skipped | Fault


class Holdings(Protocol):
    """What the store already holds."""

    def newest(self, table: Table, until: int, **key: int) -> int | None:
        """The time of the newest record up to ``until``, among those with the given key values."""

    def current(self, table: Table, since: int, until: int = ...) -> pd.DataFrame:
        """The latest revision of each record from ``since`` to ``until``."""

    def coverage(self, since: int = ...) -> pd.DataFrame:
        """The periods with a complete flare list that reach ``since``."""


@dataclass(frozen=True)
class SourceContext:
    """What a source's factory is called with."""

    settings: SourceSettings
    held: Holdings
    clock: Clock

    def now(self) -> int:
        return int(self.clock())


class Source(Protocol):
    """One feed. It is fetched every ``interval`` seconds, and never twice at once.

    ``table`` is the main one that it fills. It is stale once ``newest`` is more than
    ``stale_after`` seconds old.
    """

    table: Table
    interval: int
    stale_after: int

    def fetch(self) -> Iterator[Delivery]:
        """Yield what there is. Each delivery has been stored by the time the next is asked for.

        An exception keeps what was yielded before it, and makes polling back off.
        """

    def newest(self) -> int | None:
        """The time of the feed's newest record, or None if it has never given one."""
