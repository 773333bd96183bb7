"""Telling systemd how the service is doing, in the protocol of sd_notify(3)."""

import logging
import os
import socket

log = logging.getLogger(__name__)


def notify(assignment: str) -> None:
    """Send a line such as ``READY=1``. Outside systemd it goes nowhere."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    if address.startswith("@"):
        address = "\0" + address[1:]
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(assignment.encode(), socket.MSG_DONTWAIT, address)
    except OSError as error:
        log.warning("cannot tell systemd %s: %s", assignment, error)


def watchdog_interval() -> float | None:
    """The most seconds to leave between two pings, or None if this process has no watchdog."""
    timeout = os.environ.get("WATCHDOG_USEC")
    if not timeout or int(os.environ.get("WATCHDOG_PID", os.getpid())) != os.getpid():
        return None
    return int(timeout) / 1e6 / 2
