"""Leaving the process while threads are still at work. This imports nothing heavy."""

import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def keeping_exit_status() -> Iterator[None]:
    """Wrap the whole program in this, so that a thread that is left behind cannot crash its exit.

    The interpreter's last step unwinds such threads, which aborts the process if one is inside
    C++ code such as onnxruntime. That step is skipped; every other cleanup runs before it.
    """
    status = 1

    def leave() -> None:
        if threading.active_count() > 1:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(status)

    # The first to be registered is the last to run.
    atexit.register(leave)
    try:
        yield
        status = 0
    except SystemExit as request:
        status = request.code if isinstance(request.code, int) else int(request.code is not None)
        raise
