"""What ``compare`` and ``select-features`` share: their options, their data and their workers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flared.cli.options import time_option
from flared.cli.shell import Invocation, parsed_by
from flared.domain.errors import DataError
from flared.domain.targets import FlareClass

if TYPE_CHECKING:
    from flared.compare.partitions import Pair, Request
    from flared.compare.sweep import Sweep


class Regime(StrEnum):
    imbalanced = "imbalanced"
    undersampled = "undersampled"
    optimised = "optimised"
    own = "own"


def _share(text: str) -> float:
    if not 0 < (share := float(text)) <= 1:
        raise ValueError("give a share above 0 and up to 1, such as 0.1")
    return share


Sources = Annotated[
    list[Path] | None,
    typer.Option(
        "--data",
        metavar="PATH",
        help="An archive, SWAN-SF's folder of partitions or a set of images. Repeatable.",
    ),
]
Label = Annotated[
    FlareClass | None,
    typer.Option(
        "--class",
        metavar="CLASS",
        parser=parsed_by(FlareClass.parse),
        help="A flare of this class or stronger in the next day is a yes. [default: M1]",
    ),
]
Since = Annotated[int | None, time_option("--from", "Use no outcome before this.")]
Until = Annotated[int | None, time_option("--to", "Use no outcome after this.")]
Share = Annotated[
    float,
    typer.Option(
        "--sample", metavar="SHARE", parser=parsed_by(_share), help="Use this share of the samples."
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="Draws the sample, and is added to recipes' seeds.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", min=1, help="Local processes. [default: one a core]")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Fit on this Dask cluster: tcp://host:8786.")
]

MAJOR = FlareClass.parse("M1")


@contextmanager
def open_sweep(
    shell: Invocation,
    sources: list[Path] | None,
    request: Request,
    output: Path,
    jobs: int | None,
    scheduler: str | None,
) -> Iterator[tuple[Sweep, list[Pair]]]:
    from flared.cli.progress import shown_progress
    from flared.cli.research import create_folder, open_workshop
    from flared.compare.archive import archive_partitions
    from flared.compare.partitions import paired
    from flared.compare.results import Results
    from flared.compare.swansf import partition_folders, swansf_partitions
    from flared.compare.sweep import Sweep
    from flared.compare.workers import Workers, open_workers

    found = [partition_folders(it) for it in sources or []]
    if any(found) and not all(found):
        raise DataError("--data names both SWAN-SF's partitions and something else; give one kind")
    create_folder(output)
    with open_workers(shell.settings, jobs, scheduler) as workers:
        if any(found):
            folders = {number: folder for it in found for number, folder in it.items()}
            with shown_progress() as progress:
                here = Workers(shell.settings, jobs or -1)
                partitions = swansf_partitions(folders, request, here, progress)
        else:
            with open_workshop(shell, sources) as workshop:
                partitions = archive_partitions(workshop, request)
        with shown_progress() as progress:
            yield Sweep(Results(output / "results"), workers, progress), paired(partitions)
