"""What a back-fill did, in words."""

from collections.abc import Collection, Iterator
from itertools import groupby, islice

from flared.domain.times import DAY, format_day
from flared.sources.archives.backfill import Outcome

RESUME = "What has arrived is kept: run this again to get the rest."

_MOST_SHOWN = 8


def account(outcome: Outcome) -> Iterator[str]:
    archive = outcome.archive
    if not outcome.asked:
        yield f"{archive.name}: the archive starts on {format_day(archive.first_day)}"
        return
    complete = len(outcome.known) + len(outcome.completed)
    before = f" ({len(outcome.known):,} from before)" if outcome.known else ""
    yield f"{archive.name}: {complete:,} of {_days(outcome.asked)} complete{before}"
    for table, count in outcome.added.items():
        yield f"  {count:,} new in {table}"
    for note, count in outcome.notes.items():
        yield f"  {count:,} {note}"
    for days, words in (
        (outcome.recent, "not published yet, or not final"),
        (outcome.missing, "missing from the archive"),
        (outcome.failed, "failed"),
        (outcome.untried, "left for next time, as the server kept failing"),
    ):
        if days:
            yield f"  {_days(len(days))} {words}: {periods(days, _MOST_SHOWN)}"
        if days is outcome.failed:
            yield from _reasons(outcome.failed)


def problem(outcomes: list[Outcome]) -> str | None:
    """Every archive lacks some days, so that is no failure unless it lacks them all."""
    if unfinished := [it.archive.name for it in outcomes if it.failed or it.untried]:
        return f"some days of {', '.join(unfinished)} could not be read. {RESUME}"
    if not any(it.known or it.completed or it.recent for it in outcomes):
        return "the archives have nothing for those days. Check the dates, and any mirror's layout."
    return None


def periods(days: Collection[int], most: int | None = None) -> str:
    runs = groupby(enumerate(sorted(days)), lambda it: it[1] - it[0] * DAY)
    spans = [[format_day(day) for _, day in run] for _, run in runs]
    words = [it[0] if len(it) == 1 else f"{it[0]} to {it[-1]}" for it in spans]
    shown = words[:most]
    more = f" and {len(words) - len(shown):,} more" if shown != words else ""
    return ", ".join(shown) + more


def _reasons(failed: dict[int, str]) -> Iterator[str]:
    for day, reason in islice(failed.items(), _MOST_SHOWN):
        # A server wrote part of it.
        yield f"    {format_day(day)}: {''.join(filter(str.isprintable, reason))}"


def _days(count: int) -> str:
    return "1 day" if count == 1 else f"{count:,} days"
