"""The messages about forecast warnings."""

from typing import Any, Literal

from flared.alerts.policy import Policy
from flared.domain.alerts import Alert, AlertState, WarningEpisode, alert_about
from flared.domain.forecasts import Outlook
from flared.domain.targets import NEXT_DAY, FlareClass
from flared.domain.times import format_time

Ending = Literal["merged", "departed", "lapsed"]

_ENDINGS = {
    "merged": "it has merged with another region, whose warning now covers it",
    "departed": "it has rotated off the disk or decayed",
    "lapsed": "no data have borne it out for two weeks. This is not an all-clear",
}


def raised(
    episode: WarningEpisode,
    level: FlareClass,
    outlook: Outlook,
    policy: Policy,
    *,
    again: bool,
) -> Alert:
    outlook, policy = policy.judge(outlook, level)
    text = f"{level} warning for {outlook.subject}{' again' * again}: {_chance(level, outlook)}."
    if outlook.drivers:
        text += f" Why: {'; '.join(outlook.drivers)}."
    evidence = _evidence(level, outlook, policy)
    if again:
        event = f"raised-{level}-{policy.stamp(episode.checked_at)}"
        return _alert(episode, event, "updated", level, text, "raised", evidence)
    return _alert(episode, f"firing-{level}", "firing", level, text, "raised", evidence)


def cleared(
    episode: WarningEpisode,
    level: FlareClass,
    raised_at: int,
    outlook: Outlook,
    policy: Policy,
) -> Alert:
    outlook, policy = policy.judge(outlook, level)
    news = f"{level} warning lifted" if episode.raised else "All clear"
    text = f"{news} for {episode.title}: {_chance(level, outlook)}."
    evidence = _evidence(level, outlook, policy)
    return _lowered(episode, level, policy.stamp(raised_at), text, "cleared", evidence)


def withdrawn(episode: WarningEpisode, level: FlareClass, stamp: str) -> Alert:
    text = f"{level} warning for {episode.title} withdrawn: that level has been switched off."
    return _lowered(episode, level, stamp, text, "withdrawn", {})


def ended(episode: WarningEpisode, ending: Ending) -> Alert:
    text = f"Warning for {episode.title} closed: {_ENDINGS[ending]}."
    return _alert(episode, "resolved", "resolved", max(episode.fired), text, ending, {})


def unconfirmed(episode: WarningEpisode, policy: Policy) -> Alert:
    level = episode.levels[-1]
    text = f"{level} warning for {episode.title} stands, but the data that raised it are missing."
    event = f"unconfirmed-{policy.stamp(episode.checked_at)}"
    return _alert(episode, event, "updated", level, text, "unconfirmed", {})


def _lowered(
    episode: WarningEpisode,
    level: FlareClass,
    stamp: str,
    text: str,
    reason: str,
    evidence: dict[str, Any],
) -> Alert:
    if not episode.raised:
        # At the highest level, so that every sink which heard of the warning hears of its end.
        return _alert(episode, "resolved", "resolved", max(episode.fired), text, reason, evidence)
    text += f" The {episode.levels[-1]} warning stands."
    event = f"lifted-{level}-{stamp}"
    return _alert(episode, event, "updated", level, text, reason, evidence)


def _chance(level: FlareClass, outlook: Outlook) -> str:
    chance = outlook.probabilities[level, NEXT_DAY]
    words = "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
    return f"{words} chance of {level} or stronger within 24 hours"


def _evidence(level: FlareClass, outlook: Outlook, policy: Policy) -> dict[str, Any]:
    return {
        "model": policy.model,
        "basis": outlook.basis,
        "harp": outlook.harp if outlook.nrt else None,
        "noaa": list(outlook.noaa),
        "forecast_class": str(level),
        "probability": outlook.probabilities[level, NEXT_DAY],
        "threshold": policy.thresholds.get(outlook.scope, {}).get(level),
        "valid_until": format_time(outlook.issued_at + NEXT_DAY.end),
        "drivers": list(outlook.drivers),
    }


def _alert(
    episode: WarningEpisode,
    event: str,
    state: AlertState,
    level: FlareClass,
    text: str,
    reason: str,
    evidence: dict[str, Any],
) -> Alert:
    in_force = list(map(str, episode.levels))
    evidence = {"reason": reason, "scope": episode.scope, "in_force": in_force, **evidence}
    return alert_about(episode, event, state, level, episode.checked_at, text, evidence)
