"""Which days of history are complete."""

from flared.domain.tables import Table
from flared.domain.times import DAY
from flared.store.database import Database


class BackfillStore:
    """A day is named by the midnight that starts it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def complete_days(self, table: Table, *, nrt: bool = False) -> set[int]:
        with self._database.reading() as connection:
            found = connection.execute(
                "SELECT day FROM backfilled WHERE records = ? AND nrt = ?", (table.name, nrt)
            )
            return {day for (day,) in found}

    def mark_complete(self, table: Table, day: int, *, nrt: bool = False) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO backfilled VALUES (?, ?, ?)", (table.name, nrt, day)
            )

    def days_held(self, table: Table, since: int, times: int) -> set[int]:
        """The days that have records, from any source, for at least so many distinct times."""
        with self._database.reading() as connection:
            found = connection.execute(
                f"""SELECT time / {DAY} * {DAY} AS day FROM {table.name} WHERE time >= ?
                GROUP BY day HAVING count(DISTINCT time) >= ?""",
                (since, times),
            )
            return {day for (day,) in found}

    def watched_since(self) -> int | None:
        """The start of the first flare list that came from the live feed."""
        with self._database.reading() as connection:
            found = connection.execute("SELECT min(start) FROM coverage WHERE NOT assumed")
            return found.fetchone()[0]
