"""Two ways to leave a daemon without room to write."""

import errno
import resource
import subprocess
from contextlib import contextmanager


class SmallDisk:
    """A file system of its own, which a file can really fill."""

    kind = "tmpfs"

    def __init__(self, folder):
        self._ballast = folder / "ballast"

    def set_full(self, full, pid):
        if not full:
            self._ballast.unlink(missing_ok=True)
            return
        with self._ballast.open("ab", buffering=0) as ballast:
            try:
                while ballast.write(bytes(2**20)):
                    pass
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise


class FileLimit:
    """Every write to a file fails. This needs no privilege."""

    kind = "RLIMIT_FSIZE"

    def set_full(self, full, pid):
        _, most = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0 if full else most, most))


@contextmanager
def disk_at(folder, *, tmpfs):
    folder.mkdir(parents=True)
    if not tmpfs:
        yield FileLimit()
        return
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", folder], check=True)
    try:
        yield SmallDisk(folder)
    finally:
        subprocess.run(["umount", folder], check=True)
