"""A forecast laid out for a terminal."""

from collections.abc import Iterator, Mapping

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from flared.domain.forecasts import Forecasts, Outlook
from flared.domain.targets import Targets, Window
from flared.domain.times import format_time
from flared.service.current import NOTABLE, is_notable, ranked_outlooks
from flared.service.logs import printable
from flared.service.wording import freshness, percent, position
from flared.sources.polling import FeedHealth


def bulletin(
    issued_at: int, batches: list[Forecasts], feeds: Mapping[str, FeedHealth]
) -> Iterator[RenderableType]:
    """The official forecast, which is the first of the batches, then the others and the feeds."""
    official, *shadows = batches
    targets, outlooks = official.targets, ranked_outlooks(official)
    yield Text(f"Flare forecast by {official.model}, issued {format_time(issued_at)}", "bold")
    yield Text("Each figure is the chance of at least one flare of that class or stronger.")
    if troubled := sum(bool(it.error) or it.is_stale(issued_at) for it in feeds.values()):
        yield Text(f"{troubled} of {len(feeds)} feeds failed or are stale: see below.", "yellow")
    for disk in (it for it in outlooks if it.scope == "disk"):
        yield from _disk(disk, targets)
    if regions := [it for it in outlooks if it.scope == "region"]:
        yield from _regions(regions, targets)
    yield from _shadows(shadows, targets)
    if feeds:
        yield from _feeds(feeds, issued_at)


def _disk(disk: Outlook, targets: Targets) -> Iterator[RenderableType]:
    table = _table("Window", *_class_columns(targets))
    for window in targets.windows:
        _add(table, str(window), *_chances(disk, targets, window))
    yield _heading(f"Whole disk (basis: {disk.basis})")
    yield table
    if disk.drivers:
        yield Text(printable(f"Drivers: {'; '.join(disk.drivers)}"))


def _regions(regions: list[Outlook], targets: Targets) -> Iterator[RenderableType]:
    window = targets.windows[0]
    shown = list(filter(is_notable, regions))
    table = _table("Region", "Place", *_class_columns(targets), "Basis")
    reasons = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for it in shown:
        place = position(it.latitude, it.longitude)
        _add(table, it.subject, place, *_chances(it, targets, window), it.basis)
        if it.drivers:
            _add(reasons, it.subject, "; ".join(it.drivers))
    yield _heading(f"Regions, {window}")
    if shown:
        yield table
    if quiet := len(regions) - len(shown):
        yield Text(f"Unnumbered patches under {NOTABLE:.0%}, not shown: {quiet}")
    if reasons.rows:
        yield _heading("Drivers")
        yield reasons


def _shadows(shadows: list[Forecasts], targets: Targets) -> Iterator[RenderableType]:
    window = targets.windows[0]
    table = _table("Model", *_class_columns(targets), "Basis")
    for forecasts in shadows:
        for disk in (it for it in forecasts.outlooks() if it.scope == "disk"):
            _add(table, forecasts.model, *_chances(disk, targets, window), disk.basis)
    if table.rows:
        yield _heading(f"Other models, whole disk, {window}")
        yield table


def _feeds(feeds: Mapping[str, FeedHealth], now: int) -> Iterator[RenderableType]:
    table = _table("Feed", "Newest record", "Fetch")
    for name, health in feeds.items():
        _add(table, name, freshness(health, now), "failed" if health.error else "ok")
    yield _heading("Feeds")
    yield table
    if failures := [f"{name}: {it.error}" for name, it in feeds.items() if it.error]:
        yield _heading("Failures")
        yield from (Text(printable(it)) for it in failures)


def _heading(text: str) -> Text:
    return Text(f"\n{printable(text)}", "bold")


def _table(*columns: str | Column) -> Table:
    whole = [Column(it, no_wrap=True) if isinstance(it, str) else it for it in columns]
    return Table(*whole, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="")


def _class_columns(targets: Targets) -> list[Column]:
    return [Column(f"{it}+", justify="right", no_wrap=True) for it in targets.classes]


def _chances(outlook: Outlook, targets: Targets, window: Window) -> list[str]:
    return [percent(outlook.probabilities.get((it, window))) for it in targets.classes]


def _add(table: Table, *cells: str) -> None:
    table.add_row(*(Text(printable(it)) for it in cells))
