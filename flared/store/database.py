"""The SQLite file: connections, transactions and numbered migrations."""

import fcntl
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock

from flared.domain.errors import StoreError

FILE_NAME = "flared.db"
APPLICATION_ID = int.from_bytes(b"flrd")
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))

_BUSY_SECONDS = 30
_ACCESS_ADVICE = "Run as the user who owns it, or set state_dir to a folder that you can write."


class Database:
    """The database in a state folder, created or migrated on opening. Threads may share it."""

    def __init__(self, state_dir: Path) -> None:
        # Otherwise a numpy integer is bound as bytes, and silently matches nothing.
        sqlite3.register_adapter(np.int64, int)
        self.path = state_dir / FILE_NAME
        self._local = threading.local()
        try:
            state_dir.mkdir(parents=True, exist_ok=True)
            if self._version() < len(MIGRATIONS):
                with FileLock(state_dir / "migration.lock"):
                    self._migrate()
        except OSError as error:
            raise self._unusable(error) from error

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, which delays no writer."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self, *, bulk: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing. Inside another write, it joins that one.

        A ``bulk`` write is one of a long series, and lets every writer that is waiting go first.
        """
        with self._in_turn(bulk=bulk), self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def close(self) -> None:
        """Close the calling thread's connection."""
        if connection := vars(self._local).pop("connection", None):
            connection.close()

    @contextmanager
    def _in_turn(self, *, bulk: bool) -> Iterator[None]:
        """SQLite has no queue: a waiting writer looks ten times a second, and misses short gaps.

        So each writer holds a shared lock on the folder, and a bulk one waits until nobody does.
        """
        try:
            folder = os.open(self.path.parent, os.O_RDONLY)
        except OSError as error:
            raise self._unusable(error) from error
        try:
            with self._explained() as connection:
                if bulk and not connection.in_transaction:
                    fcntl.flock(folder, fcntl.LOCK_EX)
            fcntl.flock(folder, fcntl.LOCK_SH)
            yield
        finally:
            os.close(folder)

    def _unusable(self, error: OSError) -> StoreError:
        return StoreError(f"cannot use {self.path.parent}: {error.strerror}. {_ACCESS_ADVICE}")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._explained() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute(begin)
            with connection:
                yield connection

    @contextmanager
    def _explained(self) -> Iterator[sqlite3.Connection]:
        try:
            yield self._connection()
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
                raise StoreError(f"cannot use {self.path}: {error}. {_ACCESS_ADVICE}") from error
            if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise StoreError(
                    f"{self.path} is damaged ({error}) and was left as it is. "
                    "Restore a backup, or move it away to start afresh."
                ) from error
            if code == "SQLITE_BUSY":
                raise StoreError(
                    f"cannot write to {self.path}: another program, such as a long `flared import`,"
                    f" has kept it locked for {_BUSY_SECONDS} s. Try again when that has finished."
                ) from error
            if isinstance(error, sqlite3.OperationalError):
                raise StoreError(f"cannot use {self.path}: {error}") from error
            raise

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
            self._local.connection = connection
        return connection

    def _version(self) -> int:
        with self.reading() as connection:
            version: int = connection.execute("PRAGMA user_version").fetchone()[0]
            owner = connection.execute("PRAGMA application_id").fetchone()[0]
            has_tables = connection.execute("SELECT 1 FROM sqlite_master").fetchone()
        if has_tables and owner != APPLICATION_ID:
            raise StoreError(f"{self.path} is not flared's database. Set another state_dir.")
        if version > len(MIGRATIONS):
            raise StoreError(
                f"{self.path} was written by a newer flared (format {version}; this one reads up "
                f"to {len(MIGRATIONS)}). Upgrade flared, or restore a backup made by this version."
            )
        return version

    def _migrate(self) -> None:
        done = self._version()
        with self._explained() as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            for number, script in enumerate(MIGRATIONS[done:], start=done + 1):
                with connection:
                    connection.executescript(
                        f"BEGIN IMMEDIATE; {script.read_text('utf-8')}\n"
                        f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number};"
                    )
