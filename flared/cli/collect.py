"""``flared collect``"""

from pathlib import Path
from typing import Annotated, cast

import typer

from flared.cli.options import duration_option, issue_times, time_option
from flared.cli.shell import Invocation


def collect(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False)],
    first: Annotated[int, time_option("--from", "The first issue time, in UTC.")],
    last: Annotated[int, time_option("--to", "The last issue time.")],
    every: Annotated[int, duration_option("--every", "Between samples of a region.")] = "96m",  # type: ignore[assignment]
    names: Annotated[
        list[str] | None,
        typer.Option("--segment", metavar="NAME", help="Repeatable. [default: Br, Bp and Bt]"),
    ] = None,
    max_longitude: Annotated[
        float, typer.Option(min=0, max=70, help="Degrees from the central meridian.")
    ] = 30,
    frames: Annotated[int, typer.Option(min=1, help="Of each sample.")] = 1,
    cadence: Annotated[int, duration_option("--cadence", "Between those frames.")] = "12m",  # type: ignore[assignment]
    regions: Annotated[int, typer.Option(min=1, help="At most, the riskiest first.")] = 100,
) -> None:
    """Collect a labelled training set of images from JSOC. Run it again to resume."""
    from flared.cli.progress import shown_progress
    from flared.domain.errors import DataError
    from flared.domain.magnetograms import SEGMENTS, VECTOR, ImageNeed, Segment
    from flared.domain.targets import FlareClass
    from flared.sources.errors import FeedError
    from flared.train.images import collecting
    from flared.train.images.sets import SAMPLES, ImageSet

    spelt: dict[str, str] = {it.lower(): it for it in SEGMENTS}
    if any(it.lower() not in spelt for it in names or ()):
        raise typer.BadParameter(f"choose from {', '.join(SEGMENTS)}", param_hint="--segment")
    segments = dict.fromkeys(cast(Segment, spelt[it.lower()]) for it in names or VECTOR)
    try:
        need = ImageNeed(tuple(segments), frames, cadence, regions, max_longitude)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    shell = Invocation.of(context)
    samples = collecting.planned(shell.state.observations, issue_times(first, last, every), need)

    def say(text: str) -> None:
        typer.echo(text, err=True)

    try:
        with shown_progress() as progress:
            jsoc = shell.settings.sources.jsoc
            files = collecting.collect(samples, need, folder, jsoc, progress, say)
    except FeedError as error:
        raise DataError(f"{error}. What has arrived is kept: run this again to resume.") from error
    say(f"Files: {', '.join(f'{count:,} {what}' for what, count in files.items())}.")
    if not (folder / SAMPLES).exists():
        raise DataError("JSOC served none of the images")
    whole = ImageSet.open(folder)
    flaring = (
        f"{whole.labels(FlareClass.parse(it)).sum():,.0f} before ≥{it}" for it in ("C1", "M1")
    )
    typer.echo(
        f"{folder} holds {len(whole):,} samples of {whole.samples['region'].nunique():,} regions: "
        f"{' and '.join(flaring)}."
    )
