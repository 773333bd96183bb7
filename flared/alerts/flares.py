"""What to say about detected flares, given what has been said already. Pure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flared.alerts.detection import Flare
from flared.domain.alerts import LEVELS, Alert, AlertState, FlareEpisode, alert_about, time_in_id
from flared.domain.targets import FlareClass
from flared.domain.times import MINUTE, format_time

# The feed runs about five minutes behind the Sun.
LATE = 15 * MINUTE

# NOAA's scale of radio blackouts.
_R_SCALE = {"R5": "X20", "R4": "X10", "R3": "X1", "R2": "M5", "R1": "M1"}
_ENDINGS = {
    "decayed": "ended at",
    "overtaken": "gave way to a new flare at",
    "settled": "had settled into a high background by",
    "unseen": "ended in a gap in the flux, near",
}

Step = tuple[FlareEpisode, list[Alert]]


def r_scale(flux: float) -> str | None:
    return next((r for r, it in _R_SCALE.items() if flux >= FlareClass.parse(it).flux), None)


def report(
    known: Sequence[FlareEpisode], flares: Sequence[Flare], since: int, newest: int, now: int
) -> tuple[list[FlareEpisode], list[Alert]]:
    """The episodes to store and the messages to send. Flares over by ``since`` are not news."""
    unmatched = sorted(known, key=lambda it: it.id)
    steps = []
    for flare in flares:
        stamp = time_in_id(flare.crossings[LEVELS[0]].time)
        new = FlareEpisode(f"observed-{stamp}", f"flare-{stamp}", flare.start.time, flare.peak.time)
        # Flux that fills a gap can move a flare's start, but its old peak stays inside it.
        inside = range(flare.start.time + 1, (flare.end or newest) + 1)
        if episode := next((it for it in unmatched if it.id == new.id or it.peak in inside), None):
            unmatched.remove(episode)
            steps.append(_advance(episode, flare, newest, now))
        elif flare.end is None or flare.end > since:
            steps.append(_advance(new, flare, newest, now))
    # A clock that is set back hides the newest flux, and that closes nothing.
    steps[:0] = [_lost(it, newest) for it in unmatched if not it.ended and it.peak <= newest]
    return [it for it, _ in steps], [it for _, alerts in steps for it in alerts]


def _advance(episode: FlareEpisode, flare: Flare, newest: int, now: int) -> Step:
    crossed = [it for it in flare.crossings if episode.level is None or it > episode.level]
    if episode.ended and not crossed:
        return episode, []
    level, size = max(crossed or episode.levels), FlareClass.of_flux(flare.peak.flux)
    missed = bool(crossed) and flare.end is not None and now - flare.end > LATE
    stalled = flare.end is None and now - newest > 2 * LATE
    alerts = []

    def say(event: str, state: AlertState, at: FlareClass, time: int, text: str) -> None:
        evidence = {**_evidence(flare), "missed": missed}
        alert = alert_about(episode, event, state, at, time, f"{text}.", evidence)
        alerts.append(replace(alert, late=now - time > LATE))

    story = _story(flare)
    for it in crossed[-1:] if missed else crossed:
        time, flux, _ = flare.crossings[it]
        reached = f"X-ray flux reached {FlareClass.of_flux(flux)}{_blackout(flux)}"
        text = story if missed else f"{it} flare: {reached} at {_minute(time)}"
        say(f"firing-{it}", "firing", it, time, text)
    announced = episode.announced_peak
    if flare.peaked and not missed and (announced is None or size > announced):
        say(f"peak-{size}", "updated", level, flare.peak.time, _peak(flare))
        announced = size
    if flare.end is not None:
        say(f"resolved-{level}", "resolved", level, flare.end, story)
    elif stalled and not episode.explained:
        text = f"No flux since {_minute(newest)}: the flare had reached {size} and may go on"
        say(f"no-flux-{time_in_id(newest)}", "updated", level, now, text)
    return replace(
        episode,
        peak=flare.peak.time,
        level=level,
        announced_peak=announced,
        ended=flare.end is not None,
        explained=stalled,
    ), alerts


def _lost(episode: FlareEpisode, newest: int) -> Step:
    level = episode.levels[-1]
    text = f"The flare of {_minute(episode.peak)} is closed: the flux no longer shows it by itself."
    alert = alert_about(
        episode, f"resolved-{level}", "resolved", level, newest, text, {"reason": "revised"}
    )
    return replace(episode, ended=True), [alert]


def _peak(flare: Flare) -> str:
    size = FlareClass.of_flux(flare.peak.flux)
    seen = f"peaked at {size}" if _peak_seen(flare) else f"reached at least {size}"
    return f"Flare {seen}{_blackout(flare.peak.flux)} at {_minute(flare.peak.time)}"


def _peak_seen(flare: Flare) -> bool:
    return flare.peaked and not flare.understated


def _story(flare: Flare) -> str:
    if flare.end is None or flare.ending is None:
        return _peak(flare)
    return f"{_peak(flare)}, and {_ENDINGS[flare.ending]} {_minute(flare.end)}"


def _evidence(flare: Flare) -> dict[str, Any]:
    return {
        "start": format_time(flare.start.time),
        "background_flux": flare.start.flux,
        "max_flux": flare.peak.flux,
        "max_class": str(FlareClass.of_flux(flare.peak.flux)),
        "r_scale": r_scale(flare.peak.flux),
        "peak": format_time(flare.peak.time) if _peak_seen(flare) else None,
        "end": flare.end and format_time(flare.end),
        "reason": flare.ending,
        "satellite": flare.peak.satellite or None,
    }


def _blackout(flux: float) -> str:
    return f" (radio blackout {level})" if (level := r_scale(flux)) else ""


def _minute(time: int) -> str:
    return f"{format_time(time)[:16].replace('T', ' ')} UTC"
