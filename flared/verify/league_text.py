"""The league table for people."""

import math
from collections.abc import Iterator
from itertools import groupby

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from flared.verify.league import DAYS_FOR_INTERVALS, SWPC, Standing
from flared.verify.scores import Estimate

_SUBJECTS = {"disk": "whole disk", "region": "numbered regions", "unnumbered": "unnumbered patches"}
_SCHEDULES = {"cycle": "Every cycle", "daily": "Daily at 22:00"}
_NO_VALUE = "-"


def league_text(standings: list[Standing], official: str, days: int) -> Iterator[RenderableType]:
    if not standings:
        yield Text(
            f"No forecast of the last {days} days has been scored. One is scored once its window "
            "has closed and the flare list covers it: about 26 hours after `flared run` starts."
        )
        return
    yield Text(f"Brier skill of the last {days} days' forecasts: 1 is perfect, and 0 is no better")
    yield Text("than the period's own flare rate. It needs both a flare and a quiet window.")
    yield Text(f"Intervals are 95%, and need {DAYS_FOR_INTERVALS} scored days with enough flares.")
    yield Text(f"\n{official} and SWPC, whole disk, on the same UT days", "bold")
    yield _against_swpc(standings, official)
    for (schedule, subject), part in groupby(standings, lambda it: it.contest[:2]):
        yield Text(f"\n{_SCHEDULES[schedule]}, {_SUBJECTS[subject]}", "bold")
        yield _league(list(part))
    yield Text(f"\nLead is the skill minus that of {official}, on the samples that both answered.")
    yield Text("Shared counts their days. Events are weighted so that a day has one forecast.")


def _against_swpc(standings: list[Standing], official: str) -> RenderableType:
    table = _table("Target", "Days", "Events", official, "SWPC", "Difference", "Verdict")
    verdicts = {"worse": "beats SWPC", "better": "SWPC beats it", None: "undecided"}
    for standing in standings:
        if standing.model == SWPC and (paired := standing.paired):
            lead, ours = paired.lead, paired.official
            difference = lead and Estimate(-lead.value, -lead.high, -lead.low)
            skills = (_figure(it.skill) for it in (ours, paired.model))
            row = (ours.days, ours.events, *skills, _with_interval(difference))
            _add(table, _target(standing), *row, verdicts[paired.verdict])
    return table if table.rows else Text("No UT day that both forecast has been scored yet.")


def _league(standings: list[Standing]) -> Table:
    table = _table("Target", "#", "Model", "Days", "Samples", "Events", "Skill", "Shared", "Lead")
    for _, contest in groupby(standings, lambda it: it.contest):
        for place, it in enumerate(contest):
            own = (it.own.days, it.own.samples, f"{it.own.event_days:.1f}", _figure(it.own.skill))
            paired = (it.paired.model.days, _with_interval(it.paired.lead)) if it.paired else ()
            _add(table, "" if place else _target(it), it.rank or _NO_VALUE, it.model, *own, *paired)
    return table


def _table(*headers: str) -> Table:
    words = ("Target", "Model", "Verdict")
    columns = [
        Column(Text(it), justify="left" if it in words else "right", overflow="fold")
        for it in headers
    ]
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, padding=0, header_style="")


def _add(table: Table, *cells: object) -> None:
    table.add_row(*(Text(str(it)) for it in cells))


def _target(standing: Standing) -> str:
    return f"{standing.contest.flare_class}+ {standing.contest.window}"


def _figure(estimate: Estimate | None) -> str:
    return f"{estimate.value:.3f}" if estimate else _NO_VALUE


def _with_interval(estimate: Estimate | None) -> str:
    if estimate is None:
        return _NO_VALUE
    interval = "" if math.isnan(estimate.low) else f" [{estimate.low:+.2f}, {estimate.high:+.2f}]"
    return f"{estimate.value:+.3f}{interval}"
