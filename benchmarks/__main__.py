"""Time flared beside the usual tools, and print the tables in Markdown."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks import LONG_ROWS, ROWS
from benchmarks.harness.cases import Bench
from benchmarks.harness.report import report
from benchmarks.harness.running import run_apart
from flared.config.settings import Device
from flared.domain.errors import FlaredError

_NAMES = ", ".join(ROWS + LONG_ROWS)


def main(
    rows: Annotated[
        list[str] | None,
        typer.Argument(help=f"Any of {_NAMES}. By default, all but {', '.join(LONG_ROWS)}."),
    ] = None,
    device: Annotated[Device, typer.Option(help="Where flared's side runs.")] = "cpu",
    threads: Annotated[int, typer.Option(min=1, help="For each side.")] = 1,
    quick: Annotated[bool, typer.Option("--quick", help="Tiny inputs: no measure.")] = False,
    archive: Annotated[Path, typer.Option(help="Real data.")] = Path("../shared/data/archive"),
) -> None:
    """Time flared beside the usual tools. Fails on unequal outputs, never on a missed target."""
    if unknown := [it for it in rows or [] if it not in ROWS + LONG_ROWS]:
        raise typer.BadParameter(f"no row is called {unknown[0]}; there are {_NAMES}")
    bench = Bench(device, threads, quick, archive.resolve())
    try:
        provider = bench.runtime.provider
    except FlaredError as error:
        raise typer.BadParameter(str(error)) from error
    outcomes = [run_apart(row, bench) for row in rows or ROWS]
    print(report(outcomes, bench, provider))
    raise typer.Exit(any(it.failure for it in outcomes))


if __name__ == "__main__":
    typer.run(main)
