"""Which outlook continues which warning, as regions gain numbers, merge and lose their patches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from flared.domain.alerts import WarningEpisode
from flared.domain.forecasts import Outlook


@dataclass(frozen=True)
class Assigned:
    """An episode's outlooks. It has ``merged`` if another episode took all of them."""

    episode: WarningEpisode
    outlooks: list[Outlook]
    merged: bool


def names_of(outlook: Outlook) -> list[str]:
    """The most lasting name comes first. The two SHARP series number their HARPs differently."""
    if outlook.scope == "disk":
        return ["disk"]
    series = "harp" if outlook.nrt else "definitive-harp"
    patch = [f"{series}-{outlook.harp}"] if outlook.harp else []
    return [*patch, *(f"ar-{number}" for number in outlook.noaa)]


def assign(
    episodes: Sequence[WarningEpisode], outlooks: Sequence[Outlook]
) -> tuple[list[Assigned], list[Outlook]]:
    """Each episode with its outlooks, and the outlooks that belong to none."""
    names = [names_of(it) for it in outlooks]
    free = set(range(len(outlooks)))
    assigned = []
    # Of two warnings that meet in one region, the higher goes on, and else the older.
    for episode in sorted(episodes, key=lambda it: (-it.levels[-1].flux, it.raised[0][1], it.id)):
        known = [row for row, its in enumerate(names) if not episode.names.isdisjoint(its)]
        rows = [row for row in known if row in free]
        if patches := [row for row in rows if outlooks[row].harp]:
            rows = [max(patches, key=lambda row: names[row][0] in episode.names)]
            title = outlooks[rows[0]].subject
            episode = replace(episode, names=frozenset(names[rows[0]]), title=title)
        # Without its patch, a region falls apart into one row for each number. They stay together.
        free.difference_update(rows)
        assigned.append(Assigned(episode, [outlooks[it] for it in rows], bool(known) and not rows))
    return assigned, [outlooks[row] for row in sorted(free)]
