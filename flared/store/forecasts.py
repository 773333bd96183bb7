"""What flared issued. A stored forecast is never rewritten."""

import json
import zlib
from collections.abc import Iterator
from typing import Literal

import numpy as np

from flared.domain.columns import Columns
from flared.domain.forecasts import Forecasts
from flared.domain.targets import Targets
from flared.store.database import Database

# ``daily`` forecasts are those issued at 22:00 for SWPC's UT days.
Schedule = Literal["cycle", "daily"]

_PAGE = 200


class ForecastStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, issued_at: int, forecasts: Forecasts, schedule: Schedule = "cycle") -> bool:
        """Whether it was new."""
        record = (schedule, issued_at, forecasts.model, forecasts.version, _pack(forecasts))
        with self._database.writing() as connection:
            insert = "INSERT OR IGNORE INTO forecasts VALUES (?, ?, ?, ?, ?)"
            return bool(connection.execute(insert, record).rowcount)

    def latest(
        self, since: int, until: int, schedule: Schedule = "cycle", model: str | None = None
    ) -> list[Forecasts]:
        """Each model's newest forecast issued from ``since`` to ``until``."""
        with self._database.reading() as connection:
            found = connection.execute(
                """SELECT model, version, packed, max(issued_at) FROM forecasts
                WHERE schedule = ? AND issued_at BETWEEN ? AND ? AND model = coalesce(?, model)
                GROUP BY model""",
                (schedule, since, until, model),
            ).fetchall()
        return [_unpack(model, version, packed) for model, version, packed, _ in found]

    def issue_time(self, model: str, since: int, until: int, skip: int) -> int | None:
        """When a model issued the forecast that follows its first ``skip`` cycles of a period."""
        with self._database.reading() as connection:
            found = connection.execute(
                """SELECT issued_at FROM forecasts WHERE schedule = 'cycle' AND model = ?
                AND issued_at BETWEEN ? AND ? ORDER BY issued_at LIMIT 1 OFFSET ?""",
                (model, since, until, skip),
            ).fetchone()
        return found and found[0]

    def between(
        self, since: int, until: int, schedule: Schedule = "cycle", model: str | None = None
    ) -> Iterator[Forecasts]:
        """Every forecast issued from ``since`` to ``until``, oldest first."""
        after = (since, "")
        while True:
            with self._database.reading() as connection:
                page = connection.execute(
                    """SELECT issued_at, model, version, packed FROM forecasts
                    WHERE schedule = ? AND (issued_at, model) > (?, ?) AND issued_at <= ?
                    AND model = coalesce(?, model) ORDER BY issued_at, model LIMIT ?""",
                    (schedule, *after, until, model, _PAGE),
                ).fetchall()
            yield from (_unpack(*record[1:]) for record in page)
            if len(page) < _PAGE:
                return
            after = page[-1][:2]


def _pack(forecasts: Forecasts) -> bytes:
    document = {
        "classes": list(map(str, forecasts.targets.classes)),
        "windows": list(map(str, forecasts.targets.windows)),
        "samples": {name: it.tolist() for name, it in Columns.of(forecasts.samples).items()},
        "probability": forecasts.probability.ravel().tolist(),
    }
    return zlib.compress(json.dumps(document, separators=(",", ":")).encode())


def _unpack(model: str, version: str, packed: bytes) -> Forecasts:
    document = json.loads(zlib.decompress(packed))
    targets = Targets.of(document["classes"], document["windows"])
    probability = np.array(document["probability"], np.float64).reshape(-1, *targets.shape)
    samples = Columns({name: _column(it) for name, it in document["samples"].items()})
    return Forecasts(model, version, targets, samples.frame(), probability)


def _column(values: list[object]) -> np.ndarray:
    is_numeric = values and isinstance(values[0], int | float)
    return np.array(values) if is_numeric else np.fromiter(values, object)
