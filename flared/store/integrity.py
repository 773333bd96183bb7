"""Looking for damage, which SQLite itself notices only on the pages that it happens to read."""

import sqlite3
import threading

from flared.domain.errors import StoreError
from flared.store.database import Database

# What a command that writes spends on looking first.
BRIEF_SECONDS = 5


def damage(connection: sqlite3.Connection) -> str | None:
    """The first fault that a reading of every page finds."""
    verdict: str = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
    return None if verdict == "ok" else verdict.splitlines()[-1]


def refuse_damage(database: Database, seconds: float = threading.TIMEOUT_MAX) -> None:
    """Raise if there is damage in the pages that can be read in that time."""
    with database.reading() as connection:
        timer = threading.Timer(seconds, connection.interrupt)
        timer.start()
        try:
            fault = damage(connection)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                raise
            return
        finally:
            timer.cancel()
            timer.join()
    if fault:
        raise StoreError(
            f"{database.path} is damaged ({fault}) and was left as it is. Stop any daemon and "
            "restore a backup with `flared restore`, or move the file away to start afresh."
        )
