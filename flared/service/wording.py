"""Forecasts and ages in words, for logs and for the terminal."""

import math

from flared.domain.forecasts import Forecasts
from flared.domain.times import DAY, HOUR, MINUTE
from flared.service.current import ranked_outlooks
from flared.sources.polling import FeedHealth

NO_FEED_ADVICE = (
    "No feed has answered so far, and without data flared forecasts climatology. "
    "Check the network with `flared doctor`, or see flared at work offline with `flared demo`."
)


def percent(probability: float | None) -> str:
    """Whole percents, which never claim certainty."""
    if probability is None:
        return "-"
    if probability < 0.005:
        return "<1%"
    return ">99%" if probability >= 0.995 else f"{max(probability, 0.01):.0%}"


def position(latitude: float, longitude: float) -> str:
    """As in SWPC's summaries: ``N12W34``."""
    if math.isnan(latitude) or math.isnan(longitude):
        return "-"
    north, west = round(latitude), round(longitude)
    return f"{'NS'[north < 0]}{abs(north):02}{'WE'[west < 0]}{abs(west):02}"


def age(seconds: float) -> str:
    if seconds < 2 * HOUR:
        return f"{max(seconds, 0) / MINUTE:.0f} min"
    return f"{seconds / HOUR:.0f} h" if seconds < 3 * DAY else f"{seconds / DAY:.0f} days"


def freshness(health: FeedHealth, now: float) -> str:
    if health.newest is None:
        return "no data"
    return f"{age(now - health.newest)} old{', stale' if health.is_stale(now) else ''}"


def headline(forecasts: Forecasts) -> str:
    """The disk's first window, on one line."""
    outlooks = ranked_outlooks(forecasts)
    regions = sum(it.scope == "region" for it in outlooks)
    if regions == len(outlooks):
        return f"{forecasts.model} forecast for {regions} regions, and none for the disk"
    disk, window = outlooks[0], forecasts.targets.windows[0]
    chances = ", ".join(
        f"{it} {percent(disk.probabilities.get((it, window)))}" for it in forecasts.targets.classes
    )
    return f"{forecasts.model} forecast, {window}: {chances} ({disk.basis}; regions: {regions})"
