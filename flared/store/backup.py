"""Copies of the database, made while it is in use, and their way back."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from flared.domain.errors import StoreError
from flared.domain.times import format_time
from flared.store.database import APPLICATION_ID, FILE_NAME, MIGRATIONS, Database
from flared.store.folder import daemon_lock, database_files, hand_over, is_unused
from flared.store.integrity import damage


def back_up(
    folder: Path, target: Path, now: float, *, overwrite: bool = False, is_folder: bool = False
) -> Path:
    """Write one instant of a state folder's database to a file, or under a dated name in a folder.

    The file appears only once it is complete and checked.
    """
    if is_unused(folder):
        raise StoreError(f"there is no database in {folder} to back up. Check state_dir.")
    try:
        if is_folder:
            target.mkdir(parents=True, exist_ok=True)
        if target.is_dir():
            target = target / f"flared-{_stamp(now)}.db"
        if target.resolve() in [it.resolve() for it in database_files(folder)]:
            raise StoreError(f"{target} is the database itself. Name another file.")
        if target.exists() and not overwrite:
            raise StoreError(f"{target} exists. Name another file, or add --force to replace it.")
        with closing(Database(folder)) as database, _staged(target.parent) as copy:
            with database.reading() as source:
                _copy(source, copy, target)
            if problem := _problem(copy):
                raise StoreError(
                    f"{database.path} {problem} and was left as it is. Restore an earlier backup."
                )
            _publish(copy, target)
    except OSError as error:
        raise StoreError(f"cannot write {target}: {error.strerror}") from error
    return target


def restore(backup: Path, folder: Path, now: float) -> Path | None:
    """Make a backup the folder's database. Returns where the one before it was put, if any."""
    try:
        if Path(f"{backup}-wal").exists():
            raise StoreError(f"{backup} is in use, or was not closed. Copy it with flared backup.")
        folder.mkdir(parents=True, exist_ok=True)
        with daemon_lock(folder, "Stop it first."), _staged(folder) as copy:
            shutil.copyfile(backup, copy)
            if problem := _problem(copy):
                raise StoreError(f"{backup} {problem}. Nothing was changed; use another backup.")
            previous = _set_aside(folder, now)
            _publish(copy, folder / FILE_NAME)
            hand_over(folder)
    except OSError as error:
        raise StoreError(f"cannot restore {backup} to {folder}: {error.strerror}") from error
    return previous


def _problem(path: Path) -> str | None:
    try:
        with closing(sqlite3.connect(path)) as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                return "is not flared's database"
            if connection.execute("PRAGMA user_version").fetchone()[0] > len(MIGRATIONS):
                return "was written by a newer flared"
            fault = damage(connection)
    except sqlite3.DatabaseError as error:
        fault = str(error)
    return fault and f"is damaged ({fault})"


def _copy(source: sqlite3.Connection, copy: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(copy)) as destination:
            source.backup(destination)
    except sqlite3.OperationalError as error:
        raise StoreError(f"cannot write {target}: {error}") from error


def _set_aside(folder: Path, now: float) -> Path | None:
    # SQLite would apply an old write-ahead log to the restored file, so that goes too.
    if not (files := [it for it in database_files(folder) if it.exists()]):
        return None
    aside = Path(tempfile.mkdtemp(prefix=f"replaced-{_stamp(now)}-", dir=folder))
    for file in files:
        file.rename(aside / file.name)
    return aside


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as staging:
        yield Path(staging) / FILE_NAME


def _publish(copy: Path, target: Path) -> None:
    _flush(copy)
    copy.replace(target)
    _flush(target.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _stamp(now: float) -> str:
    return format_time(now).replace(":", "")
