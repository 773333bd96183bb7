"""Observations as the services would have them at some time."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from flared.domain.arrivals import assumed_arrival
from flared.domain.tables import Table

# The rows of a table from one time to another, both included, in order of time.
Sky = Callable[[Table, int, int], pd.DataFrame]


@dataclass(frozen=True)
class Published:
    """A sky as of ``now``: each record comes out with the usual delay of its feed."""

    sky: Sky
    now: int

    def between(self, table: Table, since: int, until: int) -> pd.DataFrame:
        rows = self.sky(table, since, min(until, self.now))
        return rows[assumed_arrival(table, rows) <= self.now]

    def last(self, table: Table, seconds: int) -> pd.DataFrame:
        return self.between(table, self.now - seconds, self.now)
