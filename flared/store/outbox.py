"""What each sink has yet to get, and how it has fared."""

from collections.abc import Iterable
from dataclasses import dataclass

from flared.domain.alerts import Alert
from flared.store.alerts import ALERT
from flared.store.database import Database


@dataclass(frozen=True)
class Pending:
    number: int
    made_at: int
    alert: Alert


@dataclass(frozen=True)
class SinkHealth:
    """``failed`` counts attempts; the others count messages. A success clears ``last_error``."""

    name: str
    pending: int
    oldest_pending: int | None
    set_aside: int
    delivered: int = 0
    failed: int = 0
    last_error: str | None = None


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def enrol(self, sink: str, alert_ids: Iterable[str]) -> None:
        """Start a sink's queue with these messages, unless the sink is known."""
        with self._database.writing() as connection:
            added = connection.execute(
                "INSERT OR IGNORE INTO sinks VALUES (?, 0, 0, NULL)", (sink,)
            )
            if added.rowcount:
                connection.executemany(
                    "INSERT OR IGNORE INTO outbox SELECT ?, number, NULL FROM alerts WHERE id = ?",
                    [(sink, it) for it in alert_ids],
                )

    def next(self, sink: str, after: int = 0) -> Pending | None:
        with self._database.reading() as connection:
            found = connection.execute(
                """SELECT number, made_at, message FROM outbox JOIN alerts USING (number)
                WHERE sink = ? AND number > ? AND refusal IS NULL ORDER BY number LIMIT 1""",
                (sink, after),
            ).fetchone()
        return found and Pending(found[0], found[1], ALERT.validate_json(found[2]))

    def settle(self, sink: str, number: int, refusal: str | None) -> None:
        """Take a message off the queue: delivered, or set aside with the sink's refusal."""
        with self._database.writing() as connection:
            entry = "WHERE sink = ? AND number = ?"
            if refusal is None:
                removed = connection.execute(f"DELETE FROM outbox {entry}", (sink, number))
                self.record_attempt(sink, None, delivered=removed.rowcount)
            else:
                connection.execute(
                    f"UPDATE outbox SET refusal = ? {entry}", (refusal, sink, number)
                )
                self.record_attempt(sink, refusal)

    def record_attempt(self, sink: str, error: str | None, delivered: int = 0) -> None:
        with self._database.writing() as connection:
            connection.execute(
                """INSERT INTO sinks VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
                SET delivered = delivered + ?2, failed = failed + ?3, last_error = ?4""",
                (sink, delivered, error is not None, error),
            )

    def health(self, sink: str) -> SinkHealth:
        with self._database.reading() as connection:
            entries, set_aside = connection.execute(
                "SELECT count(*), count(refusal) FROM outbox WHERE sink = ?", (sink,)
            ).fetchone()
            attempts = connection.execute(
                "SELECT delivered, failed, last_error FROM sinks WHERE name = ?", (sink,)
            ).fetchone()
            first = self.next(sink)
        oldest = first.made_at if first else None
        return SinkHealth(sink, entries - set_aside, oldest, set_aside, *attempts or ())

    def waiting_sinks(self) -> list[str]:
        """The sinks with pending messages, whether or not they are still configured."""
        with self._database.reading() as connection:
            found = connection.execute("SELECT DISTINCT sink FROM outbox WHERE refusal IS NULL")
            return [sink for (sink,) in found]

    def set_aside(self, sink: str) -> list[tuple[str, str]]:
        """The id of each message that a sink refused, with its refusal."""
        with self._database.reading() as connection:
            return connection.execute(
                """SELECT id, refusal FROM outbox JOIN alerts USING (number)
                WHERE sink = ? AND refusal IS NOT NULL ORDER BY number""",
                (sink,),
            ).fetchall()
