"""Signals to stop and to reload. This imports nothing heavy, so that it can come first."""

import functools
import os
import signal
import threading
import time

GRACE_SECONDS = 3

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


@functools.cache
def listen_for_stop() -> threading.Event:
    """An event that a stop signal sets. ``GRACE_SECONDS`` later, the process exits with 0.

    No thread can be cancelled, and one that hangs would hold up the interpreter's exit. Leaving it
    behind loses nothing, because every write is a transaction.
    """
    stop = threading.Event()
    # A Python handler waits for the main thread, which may be blocked in SQLite. A pipe does not.
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda number, frame: None)

    def watch() -> None:
        while os.read(reader, 1)[0] not in _STOP_SIGNALS:
            pass
        stop.set()
        time.sleep(GRACE_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, name="signals", daemon=True).start()
    return stop


@functools.cache
def listen_for_reload() -> threading.Event:
    """An event that SIGHUP sets."""
    asked = threading.Event()
    signal.signal(signal.SIGHUP, lambda number, frame: asked.set())
    return asked
