"""What tests share."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from flared.domain.times import parse_time

ROOT = Path(__file__).parents[2]
SHARED_DATA = ROOT.parent / "shared" / "data"

# A loopback port on which nothing listens.
DEAD_URL = "http://127.0.0.1:9"

NOON = parse_time("2026-04-20T12:00Z")


@dataclass
class FakeClock:
    now: float = NOON

    def __call__(self):
        return self.now


def run_flared(*arguments, env=None, timeout=240):
    """Run the command line in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "flared", *map(str, arguments)],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )
