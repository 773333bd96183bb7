"""When a forecast becomes a warning, and when the warning ends. Pure: a replay can run it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from flared.alerts import warning_texts as texts
from flared.alerts.policy import Policy
from flared.alerts.recognition import Assigned, assign, names_of
from flared.domain.alerts import Alert, WarningEpisode
from flared.domain.forecasts import (
    CLIMATOLOGY,
    HISTORY,
    SHARP,
    SHARP_AND_HISTORY,
    Outlook,
)
from flared.domain.positions import DEGREES_PER_SECOND
from flared.domain.targets import NEXT_DAY, FlareClass
from flared.domain.times import DAY, HOUR

# Patches drop out of a few slots and come back, so nothing is concluded sooner.
PATIENCE = 3 * HOUR
# By then, whatever was on the disk has rotated off it.
LAPSE = 14 * DAY
_BEHIND_THE_LIMB = 100.0

Step = tuple[WarningEpisode, list[Alert]]


def step(
    episodes: Sequence[WarningEpisode], outlooks: Sequence[Outlook], policy: Policy
) -> tuple[list[WarningEpisode], list[Alert]]:
    """From the open episodes and one issue time's outlooks, those now open and the messages."""
    if not outlooks:
        return list(episodes), []
    now = outlooks[0].issued_at
    bases = {it.basis for it in outlooks}
    assigned, unclaimed = assign(episodes, outlooks)
    steps = [_advance(it, now, bases, policy) for it in assigned]
    subjects = {it.subject for it in episodes}
    for outlook in unclaimed:
        if any(_exceeded([outlook], policy)):
            episode = _opened(outlook, subjects, policy)
            subjects.add(episode.subject)
            steps.append(_raise(episode, [outlook], policy))
    return [it for it, _ in steps if it.raised], [it for _, alerts in steps for it in alerts]


def _opened(outlook: Outlook, taken: set[str], policy: Policy) -> WarningEpisode:
    names = names_of(outlook)
    subject = names[0]
    while subject in taken:
        subject += "+"
    return WarningEpisode(
        id=f"forecast-{subject}-{policy.stamp(outlook.issued_at)}",
        subject=subject,
        scope=outlook.scope,
        title=outlook.subject,
        names=frozenset(names),
        basis=outlook.basis,
        checked_at=outlook.issued_at,
        longitude=None if math.isnan(outlook.longitude) else outlook.longitude,
    )


def _advance(assigned: Assigned, now: int, bases: set[str], policy: Policy) -> Step:
    episode, outlooks = assigned.episode, assigned.outlooks
    # Time is counted in bounded steps, so that a jump of the clock lapses nothing.
    elapsed = min(max(now - episode.checked_at, 0), DAY)
    longitudes = [it.longitude for it in outlooks if not math.isnan(it.longitude)]
    if episode.longitude is not None:
        longitudes.append(episode.longitude + elapsed * DEGREES_PER_SECOND)
    episode = replace(
        episode,
        checked_at=now,
        longitude=longitudes[0] if longitudes else None,
        unconfirmed=episode.unconfirmed + elapsed,
    )
    episode, raised = _raise(episode, outlooks, policy)
    episode, cleared = _clear(episode, outlooks, policy)
    if not episode.raised or episode.unconfirmed < PATIENCE:
        return episode, raised + cleared
    episode, explained = _unconfirmed(replace(assigned, episode=episode), bases, policy)
    return episode, raised + cleared + explained


def _exceeded(outlooks: Sequence[Outlook], policy: Policy) -> Iterable[tuple[FlareClass, Outlook]]:
    for outlook in outlooks:
        if outlook.basis != CLIMATOLOGY:
            for level in policy.levels(outlook.scope):
                chance = outlook.probabilities.get((level, NEXT_DAY), 0.0)
                if chance >= policy.threshold(outlook, level):
                    yield level, outlook


def _raise(episode: WarningEpisode, outlooks: Sequence[Outlook], policy: Policy) -> Step:
    alerts = []
    for level, outlook in sorted(_exceeded(outlooks, policy), key=lambda it: it[0]):
        # Weaker data take over only once they bear out the highest level by themselves.
        if level >= max(episode.levels, default=level) and outlook.basis != episode.basis:
            episode = replace(episode, basis=outlook.basis)
        if level not in episode.levels:
            again = level in episode.fired
            episode = replace(
                episode,
                raised=tuple(sorted([*episode.raised, (level, outlook.issued_at)])),
                fired=episode.fired | {level},
            )
            alerts.append(texts.raised(episode, level, outlook, policy, again=again))
    return episode, alerts


def _clear(episode: WarningEpisode, outlooks: Sequence[Outlook], policy: Policy) -> Step:
    fit = bool(outlooks) and all(
        it.basis in (episode.basis, SHARP_AND_HISTORY)
        and all((level, NEXT_DAY) in it.probabilities for level in episode.levels)
        for it in outlooks
    )
    if fit:
        episode = replace(episode, basis=outlooks[0].basis, unconfirmed=0, explained=False)
    alerts = []
    for level, raised_at in reversed(episode.raised):
        if not _held(episode, raised_at, policy):
            continue
        rest = tuple(it for it in episode.raised if it[0] != level)
        if level not in policy.levels(episode.scope):
            episode = replace(episode, raised=rest)
            alerts.append(texts.withdrawn(episode, level, policy.stamp(raised_at)))
        # Each level means "or stronger", so none is lifted under one that stands.
        elif fit and level == episode.levels[-1]:
            outlook = max(outlooks, key=lambda it: it.probabilities[level, NEXT_DAY])
            if all(
                it.probabilities[level, NEXT_DAY] < policy.threshold(it, level) * policy.clear_below
                for it in outlooks
            ):
                episode = replace(episode, raised=rest)
                alerts.append(texts.cleared(episode, level, raised_at, outlook, policy))
    # An all-clear says everything that the steps down to it would.
    return episode, alerts if episode.raised else alerts[-1:]


def _unconfirmed(assigned: Assigned, bases: set[str], policy: Policy) -> Step:
    """A warning whose region is missing, or whose forecast rests on less than raised it."""
    episode = assigned.episode
    healthy = bool(bases - {SHARP, HISTORY, CLIMATOLOGY})
    missing = episode.scope == "region" and not assigned.outlooks
    rotated_off = (episode.longitude or 0) > _BEHIND_THE_LIMB and bases != {CLIMATOLOGY}
    ending: texts.Ending | None = None
    if assigned.merged:
        ending = "merged"
    elif missing and (healthy or rotated_off):
        ending = "departed"
    elif episode.unconfirmed >= LAPSE:
        ending = "lapsed"
    if ending and all(_held(episode, raised_at, policy) for _, raised_at in episode.raised):
        episode = replace(episode, raised=())
        return episode, [texts.ended(episode, ending)]
    if ending or healthy or episode.explained:
        return episode, []
    return replace(episode, explained=True), [texts.unconfirmed(episode, policy)]


def _held(episode: WarningEpisode, raised_at: int, policy: Policy) -> bool:
    # A level that was raised under a clock far ahead must not be held until that date.
    return abs(episode.checked_at - raised_at) >= policy.hold
