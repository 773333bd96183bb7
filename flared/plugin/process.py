"""A worker process that is held to its limits, and takes its children with it when it ends."""

import multiprocessing
import os
import resource
import signal
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import psutil
from loky import ProcessPoolExecutor, process_executor

from flared.domain.times import format_duration
from flared.plugin.errors import PluginError
from flared.plugin.limits import Limits

# It leads the worker's process group, and reads a pipe that only flared holds. So it acts even when
# flared was killed outright, and when the worker is stuck where no thread of its own could run.
_GUARD = ("/bin/sh", "-c", "read line; kill -s KILL 0")

# For Python and flared to start, however busy the machine is.
START_SECONDS = 300

_WATCH_SECONDS = 0.1
_LOOKS_PER_CENSUS = 10
_STOP_SECONDS = 5


class Process:
    """A fresh interpreter, never a fork: flared has threads. It runs one call at a time."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, env={}, process_group=0)
        self._executor = ProcessPoolExecutor(
            max_workers=1,
            initializer=_Setup(self._guard.pid, os.getpid(), limits),
            env=dict.fromkeys(limits.hidden, ""),
        )
        self._ending = threading.Event()
        self._woken = threading.Event()
        self._reason: str | None = None
        self._busy = False
        self._child: multiprocessing.process.BaseProcess | None = None
        self._family: list[psutil.Process] = []
        # The interpreter waits for it, and so never exits halfway through clearing up.
        self._watcher = threading.Thread(target=self._watch, name="worker watch", daemon=False)
        self._watcher.start()

    @property
    def ended(self) -> bool:
        return self._ending.is_set()

    def run(self, call: Callable[[], Any], deadline: int | None) -> Any:
        """The call's result. If the process ends first, or is made to, the error says why."""
        if self._child is None:
            pid = self._submit(os.getpid, START_SECONDS)
            self._child = next(it for it in multiprocessing.active_children() if it.pid == pid)
            self._family = [psutil.Process(pid)]
        return self._submit(call, deadline)

    def end(self, reason: str | None = "was stopped") -> None:
        """Have the process killed, without waiting for that."""
        if not self.ended:
            self._reason = reason
            self._ending.set()
            self._woken.set()

    def stop(self, reason: str | None = "was stopped") -> None:
        self.end(reason)
        self._watcher.join(_STOP_SECONDS)

    def _submit(self, call: Callable[[], Any], deadline: int | None) -> Any:
        self._woken, self._busy = (woken := threading.Event()), True
        try:
            with suppress(BrokenExecutor, RuntimeError):
                future = self._executor.submit(call)
                future.add_done_callback(lambda future: woken.set())
                if not self.ended and not woken.wait(deadline):
                    self.end(
                        f"did not finish within its deadline of {format_duration(deadline or 0)}"
                    )
                if future.done():
                    return future.result()
        finally:
            self._busy = False
        self.stop(None)
        raise PluginError(self._reason or _death(self._child.exitcode if self._child else None))

    def _watch(self) -> None:
        for look in count():
            if self._ending.wait(_WATCH_SECONDS):
                break
            if self._family:
                self._inspect(census=self._busy and look % _LOOKS_PER_CENSUS == 0)
        # A child may have left the group.
        self._inspect(census=True)
        for member in self._family[1:]:
            with suppress(psutil.Error):
                member.kill()
        self._guard.communicate()
        self._executor.shutdown(kill_workers=True)

    def _inspect(self, *, census: bool) -> None:
        # Resident memory, and not a limit on address space, which CUDA and thread stacks exhaust.
        used = 0
        for worker in self._family[:1]:
            try:
                if worker.status() == psutil.STATUS_ZOMBIE:
                    self.end(None)
                elif census:
                    self._family = [worker, *worker.children(recursive=True)]
            except psutil.Error:
                self.end(None)
        for member in self._family:
            with suppress(psutil.Error):
                used += member.memory_info().rss
        if self._limits.memory and used > self._limits.memory:
            self.end(f"used more than its {self._limits.memory / 1e6:,.0f} MB of memory")


def _death(status: int | None) -> str:
    if status is not None and status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return "exited" if status is None else f"exited with status {status}"


@dataclass(frozen=True)
class _Setup:
    """What a worker does before it runs anything of a plugin's."""

    group: int
    parent: int
    limits: Limits

    def __call__(self) -> None:
        os.setpgid(0, self.group)
        if os.getppid() != self.parent:
            os._exit(1)
        for name in self.limits.hidden:
            del os.environ[name]
        # Standard output may be a command's JSON.
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
        # loky would take a large model for a leak, and replace the process that has loaded it.
        process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
