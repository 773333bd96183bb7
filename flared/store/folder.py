"""The files of a state folder: who owns them, and who may run on them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from flared.domain.errors import StoreError
from flared.store.database import FILE_NAME

_DAEMON_LOCK = "daemon.lock"


def database_files(folder: Path) -> list[Path]:
    return [folder / f"{FILE_NAME}{suffix}" for suffix in ("", "-wal", "-shm")]


def database_bytes(folder: Path) -> int:
    total = 0
    for file in database_files(folder):
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total


def is_unused(folder: Path) -> bool:
    """Whether the folder has no database yet. One that cannot be looked into may have."""
    try:
        return not (folder / FILE_NAME).exists()
    except OSError:
        return False


@contextmanager
def daemon_lock(
    folder: Path, remedy: str = "Stop it, or give this one its own state_dir."
) -> Iterator[None]:
    """Held by the one daemon that may run here. The system frees it if the daemon is killed."""
    try:
        held = FileLock(folder / _DAEMON_LOCK).acquire(blocking=False)
    except Timeout:
        problem = f"another flared daemon is already running on {folder}."
        raise StoreError(f"{problem} {remedy}") from None
    with held:
        hand_over(folder)
        yield


def has_daemon(folder: Path) -> bool:
    try:
        # A lock file that root made here would shut the service out.
        if (folder / _DAEMON_LOCK).exists():
            with FileLock(folder / _DAEMON_LOCK).acquire(blocking=False):
                pass
    except OSError:
        return True
    return False


def hand_over(folder: Path) -> None:
    """Give the folder's owner what root has made in it, so that the service can open it."""
    if os.geteuid() != 0 or (owner := folder.stat()).st_uid == 0:
        return
    # The owner can plant links here, so none is followed and no file with a second name is given.
    for _, folders, files, parent in os.fwalk(folder.resolve()):
        for name in (*folders, *files):
            with suppress(OSError):
                _give(name, parent, owner, is_folder=name in folders)


def _give(name: str, parent: int, owner: os.stat_result, *, is_folder: bool) -> None:
    # By name, and never by descriptor: closing one would drop SQLite's locks on the file.
    found = os.stat(name, dir_fd=parent, follow_symlinks=False)
    if found.st_uid == 0 and (is_folder or found.st_nlink == 1):
        os.chown(name, owner.st_uid, owner.st_gid, dir_fd=parent, follow_symlinks=False)
