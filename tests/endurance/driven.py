"""The daemon from outside: setting its clock, measuring it and killing it."""

import os
import select
import shutil
import signal
import subprocess
import sys
import threading
import time
from typing import NamedTuple

import psutil

from tests.support import ROOT
from tests.support.daemon import PATIENCE, Daemon

# https://www.sqlite.org/walformat.html#wal_locks
_WRITE_LOCK_BYTE = 120


class Usage(NamedTuple):
    megabytes: float
    threads: int
    descriptors: int


class DrivenDaemon(Daemon):
    def __init__(self, config, env, now, log_path):
        process = subprocess.Popen(
            [sys.executable, "-m", "tests.endurance.child", str(now), "--config", config, "run"],
            cwd=ROOT,
            env={**os.environ, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
        )
        super().__init__(process, log_path)
        log_path.touch()
        # Through a pipe, which no limit on the size of files can cut short.
        self._scribe = threading.Thread(target=self._copy_log, daemon=True)
        self._scribe.start()

    def set_clock(self, now):
        self.process.stdin.write(b"%d\n" % now)

    def wait_until_idle(self):
        answered, _, _ = select.select([self.process.stdout], [], [], PATIENCE)
        answer = answered and self.process.stdout.readline()
        assert answer, f"the daemon is stuck or dead:\n{self.log[-3000:]}"

    def usage(self):
        process = psutil.Process(self.process.pid)
        return Usage(process.memory_info().rss / 1e6, process.num_threads(), process.num_fds())

    def freeze_in_a_write(self, state_dir, seconds=3):
        """Stop the process while it holds SQLite's write lock. False if it takes none in time."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if is_being_written(state_dir):
                self.process.send_signal(signal.SIGSTOP)
                os.waitpid(self.process.pid, os.WUNTRACED)
                if is_being_written(state_dir):
                    return True
                self.process.send_signal(signal.SIGCONT)
            time.sleep(0.0005)
        return False

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._scribe.join(PATIENCE)
        self.process.stdin.close()
        self.process.stdout.close()

    def _copy_log(self):
        with self.process.stderr, self._log_path.open("wb", buffering=0) as log:
            shutil.copyfileobj(self.process.stderr, log)


def is_being_written(state_dir):
    with (state_dir / "flared.db-shm").open("r+b", buffering=0) as locks:
        locks.seek(_WRITE_LOCK_BYTE)
        try:
            os.lockf(locks.fileno(), os.F_TEST, 1)
        except (BlockingIOError, PermissionError):
            return True
    return False
