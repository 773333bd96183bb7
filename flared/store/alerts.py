"""Messages, and the episodes that they are about."""

from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from typing import Any

from pydantic import TypeAdapter

from flared.domain.alerts import Alert, Episode, FlareEpisode, WarningEpisode
from flared.domain.times import Clock
from flared.store.database import Database

ALERT = TypeAdapter(Alert)
_EPISODES: dict[str, TypeAdapter[Any]] = {
    it.kind: TypeAdapter(it) for it in (WarningEpisode, FlareEpisode)
}


@dataclass(frozen=True)
class OpenEpisode:
    episode: Episode
    latest: Alert
    checked_at: int


@dataclass(frozen=True)
class FluxWatch:
    """The newest minute of flux at the first look and at the last, and the time of the last."""

    began: int
    newest: int
    looked_at: int


class AlertStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def save(
        self,
        episodes: Iterable[Episode],
        alerts: Iterable[Alert],
        route: Callable[[Alert], Iterable[str]],
    ) -> None:
        """Commit episodes, messages and outbox entries together. A known id is not queued again."""
        now = int(self._clock())
        with self._database.writing() as connection:
            for episode in episodes:
                peak = episode.peak if isinstance(episode, FlareEpisode) else None
                memory = _EPISODES[episode.kind].dump_json(episode).decode()
                connection.execute(
                    "INSERT OR REPLACE INTO episodes VALUES (?, ?, ?, ?, ?, ?)",
                    (episode.id, episode.kind, bool(episode.levels), peak, now, memory),
                )
            for alert in alerts:
                added = connection.execute(
                    "INSERT OR IGNORE INTO alerts VALUES (NULL, ?, ?, ?, ?)",
                    (alert.id, alert.episode, now, ALERT.dump_json(alert).decode()),
                )
                if added.rowcount:
                    connection.executemany(
                        "INSERT INTO outbox VALUES (?, ?, NULL)",
                        [(sink, added.lastrowid) for sink in route(alert)],
                    )

    def recent(self, limit: int = 100, before: str | None = None) -> list[dict[str, Any]]:
        """The last messages, or the last before an id, newest first, as webhooks get them."""
        with self._database.reading() as connection:
            found = connection.execute(
                """SELECT message FROM alerts
                WHERE number < coalesce((SELECT number FROM alerts WHERE id = ?), 1 << 62)
                ORDER BY number DESC LIMIT ?""",
                (before, limit),
            ).fetchall()
        return [ALERT.validate_json(message).as_json() for (message,) in found]

    def messages(self) -> list[tuple[int, Alert]]:
        """Every message in order, with the time at which it was made."""
        with self._database.reading() as connection:
            found = connection.execute("SELECT made_at, message FROM alerts ORDER BY number")
            return [(made_at, ALERT.validate_json(message)) for made_at, message in found]

    def load(self, messages: Iterable[tuple[int, Alert]]) -> int:
        """Keep messages as history, which no sink gets; return how many were new."""
        rows = [(it.id, it.episode, at, ALERT.dump_json(it).decode()) for at, it in messages]
        insert = "INSERT OR IGNORE INTO alerts VALUES ({}, ?, ?, ?, ?)"
        with self._database.writing() as connection:
            first = connection.execute("SELECT coalesce(min(made_at), 0) FROM alerts").fetchone()[0]
            # Older ones are numbered backwards, or they would pass for the most recent.
            older = connection.executemany(
                insert.format("(SELECT min(number) - 1 FROM alerts)"),
                [it for it in reversed(rows) if it[2] < first],
            ).rowcount
            newer = [it for it in rows if it[2] >= first]
            return older + connection.executemany(insert.format("NULL"), newer).rowcount

    def has(self, id: str) -> bool:
        with self._database.reading() as connection:
            return bool(connection.execute("SELECT 1 FROM alerts WHERE id = ?", (id,)).fetchone())

    def standing(self) -> list[dict[str, Any]]:
        """The latest message of each open episode, with its present ``title`` and levels."""
        return [
            {
                **it.latest.as_json(),
                "title": it.episode.title if isinstance(it.episode, WarningEpisode) else None,
                "in_force": list(map(str, it.episode.levels)),
            }
            for it in self.open_episodes()
        ]

    def open_episodes(self) -> list[OpenEpisode]:
        with self._database.reading() as connection:
            found = connection.execute(
                """SELECT kind, memory, message, checked_at
                FROM episodes INDEXED BY open_episodes CROSS JOIN alerts
                ON number = (SELECT max(number) FROM alerts WHERE episode = episodes.id)
                WHERE open ORDER BY number"""
            ).fetchall()
        return [
            OpenEpisode(_EPISODES[kind].validate_json(memory), ALERT.validate_json(message), at)
            for kind, memory, message, at in found
        ]

    def firings_in_force(self) -> list[Alert]:
        """The message that announced each level in force."""
        with self._database.reading() as connection:
            return [
                alert
                for it in self.open_episodes()
                for (message,) in connection.execute(
                    "SELECT message FROM alerts WHERE episode = ?", (it.episode.id,)
                )
                if (alert := ALERT.validate_json(message)).state == "firing"
                and alert.level in it.episode.levels
            ]

    def ended_flares(self, since: int) -> list[FlareEpisode]:
        with self._database.reading() as connection:
            found = connection.execute(
                "SELECT memory FROM episodes WHERE peak >= ? AND NOT open ORDER BY peak", (since,)
            ).fetchall()
        return [_EPISODES[FlareEpisode.kind].validate_json(memory) for (memory,) in found]

    def flux_watch(self) -> FluxWatch | None:
        with self._database.reading() as connection:
            found = connection.execute("SELECT began, newest, looked_at FROM flux_watch").fetchone()
        return found and FluxWatch(*found)

    def save_flux_watch(self, watch: FluxWatch) -> None:
        with self._database.writing() as connection:
            connection.execute("REPLACE INTO flux_watch VALUES (1, ?, ?, ?)", astuple(watch))

    def oldest_new_flux(self, since: int, received: tuple[int, int]) -> int | None:
        """The first minute from ``since`` on whose flux arrived within a period."""
        with self._database.reading() as connection:
            return connection.execute(
                "SELECT min(time) FROM flux WHERE time >= ? AND received_at BETWEEN ? AND ?",
                (since, *received),
            ).fetchone()[0]
