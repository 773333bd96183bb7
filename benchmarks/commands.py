"""The CPU time of the other commands, on a store that holds 2013 and a simulated last week."""

import time
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness.cases import Bench, Case, Figure
from benchmarks.system import years
from benchmarks.system.commands import Flared, cut_archive
from benchmarks.system.sun import crowded_sun
from flared.demo.upstream import Upstream

_MONTH = "--from 2013-10-15 --to 2013-11-15"
_YEAR = "--from 2013-01-01 --to 2014-01-01"
_COMMANDS = [
    "--help",
    "recipes",
    "plugins list",
    "forecast",
    "alerts",
    "verify",
    "doctor",
    "backup copy.db",
    "restore copy.db",
    "export exported",
    f"replay {_MONTH} --every 1h --output replay.csv",
    f"alerts replay {_MONTH}",
    "openmetrics stored",
    "openmetrics replayed --replay replay.csv",
    f"train svm-vstat {_YEAR}",
    "evaluate svm-vstat --test regions --from 2013-10-22 --to 2014-01-01",
    f"compare svm-vstat --regime undersampled {_YEAR}",
    "select-features rf-ts --sample 0.02 --data archive",
    f"seminer --bridge 1h --step 1h {_YEAR}",
]


def cases(bench: Bench) -> Iterator[Case]:
    now = int(time.time())
    sky = crowded_sun(now, 10)
    with TemporaryDirectory() as folder, chdir(folder), Upstream(sky, time.time) as upstream:
        flared = Flared(Path(folder, "state"), bench, upstream.url)
        years.first_week(flared.state_dir, sky, now, bench)
        flared.run("import", cut_archive(bench.archive, Path("year"), "2013-01-01", "2014-01-01"))
        Path("archive").symlink_to(bench.archive)
        for command in _COMMANDS:
            yield Figure(f"`flared {command}`", flared.run(*command.split()).cpu, "s of CPU")
