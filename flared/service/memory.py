"""Giving freed memory back to the system."""

import ctypes
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_ARENA_MAX = -8

_ARENAS = 2
_SPARE_BYTES = 2**20


def keep_heap_small() -> None:
    """Call before the working threads start.

    By default glibc gives threads up to eight heaps for each core, and each keeps up to 64 MB that
    one large answer once needed. So the daemon's size would creep upwards.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, _ARENAS)
        libc.mallopt(_M_TRIM_THRESHOLD, _SPARE_BYTES)


def release_free_memory() -> None:
    """Return the free pages that lie between those in use."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
