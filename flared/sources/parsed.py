"""What the parsers of every feed share."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from flared.domain.errors import DataError
from flared.domain.tables import Records
from flared.plugin.sources import Delivery, Skipped


@dataclass(frozen=True)
class Parsed:
    """What a body holds.

    Attributes:
        skipped: Rows that could not be read.
        stamps: Times at which the body shows the feed at work, with or without a record.
    """

    records: Records
    skipped: int = 0
    stamps: tuple[int, ...] = ()

    @property
    def rows(self) -> pd.DataFrame:
        return self.records.rows

    def deliveries(self) -> Iterator[Delivery]:
        yield Skipped(self.skipped)
        yield self.records


def read_json(body: bytes | str) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise DataError(f"the answer is not whole JSON; it starts {body[:40]!r}") from None


def check_shape(total: int, problems: list[str]) -> None:
    """A few bad rows are skipped, but if most are bad, the rest cannot be trusted either."""
    if 2 * len(problems) > total:
        raise DataError(
            f"the format has changed: {len(problems)} of {total} rows cannot be read "
            f"({problems[0][:200]})"
        )
