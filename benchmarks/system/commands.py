"""flared's commands, run as a user runs them, but on a scratch folder and never on a live feed."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.harness.cases import Bench
from benchmarks.harness.timing import Seconds, timed

_NO_SERVER = "http://127.0.0.1:9"
_TIME_COLUMNS = {"sharp": "T_REC", "xrs": "time", "flares": "start", "regions": "date"}


@dataclass(frozen=True)
class Flared:
    state_dir: Path
    bench: Bench
    upstream: str = _NO_SERVER

    def command(self, *arguments: object) -> list[str]:
        # Without a file of its own, it would read the user's.
        config = self.state_dir.with_suffix(".yaml")
        config.touch()
        return [sys.executable, "-m", "flared", "--config", str(config), *map(str, arguments)]

    def environment(self, **settings: object) -> dict[str, str]:
        feeds = "sources__swpc__url", "sources__jsoc__url", "sources__archives__mirror"
        own = {"state_dir": self.state_dir, "device": self.bench.device, "plugin_dirs": "[]"}
        own |= dict.fromkeys(feeds, self.upstream) | settings
        inherited = {name: it for name, it in os.environ.items() if not name.startswith("FLARED_")}
        ours = {f"FLARED_{name.upper()}": str(it) for name, it in own.items()}
        return inherited | ours | {"no_proxy": "*"}

    def run(self, *arguments: object) -> Seconds:
        command, env = self.command(*arguments), self.environment()
        done, took = timed(lambda: subprocess.run(command, env=env, capture_output=True, text=True))
        if done.returncode:
            raise RuntimeError(f"flared {arguments[0]} failed: {done.stderr[-300:]}")
        return took


def cut_archive(archive: Path, folder: Path, start: str, end: str) -> Path:
    """A copy of what forecasts read in a period, with the 120 days of flares before it."""
    folder.mkdir()
    (folder / "flare_coverage.csv").write_bytes((archive / "flare_coverage.csv").read_bytes())
    for name, column in _TIME_COLUMNS.items():
        yearly = (archive / name).is_dir()
        first = pd.Timestamp(start) - pd.Timedelta(days=0 if yearly else 120)
        for path in archive.glob(f"{name}/{start[:4]}.parquet" if yearly else f"{name}.parquet"):
            table, copy = pd.read_parquet(path), folder / path.relative_to(archive)
            copy.parent.mkdir(exist_ok=True)
            table[table[column].dt.tz_localize(None).between(first, end)].to_parquet(copy)
    return folder
