"""What the page shows. Each read covers a fixed span, so none grows with the store."""

from typing import Any

from flared.domain.forecasts import MODEL_WRITTEN, Forecasts, Outlook
from flared.domain.tables import FLARES, FLUX, REGIONS
from flared.domain.targets import FlareClass
from flared.domain.times import DAY
from flared.service.current import current_flux, current_swpc_forecasts, official_forecast
from flared.service.page.chances import disk_chances
from flared.service.page.disk import draw_disk
from flared.service.page.flux import SPAN, plot_flux
from flared.service.page.league import headline_contests
from flared.service.page.regions import leading_class, notable_regions
from flared.service.station import Station
from flared.snapshot.flux import first_satellite
from flared.store.state import State
from flared.verify.league import league_table

LEAGUE_DAYS = 90
RECENT_ALERTS = 6


def status(station: Station) -> dict[str, Any]:
    """The template's variables."""
    state, settings = station.state, station.settings.forecast
    now = int(state.clock())
    forecasts = {it.model: it for it in station.current_forecasts()}
    official = official_forecast(list(forecasts.values()), settings.official)
    feeds = station.feeds
    standings = league_table(state, settings.official, LEAGUE_DAYS)
    return {
        "now": now,
        "simulated": station.simulated,
        "official": settings.official,
        "issuer": official.model if official else None,
        "forecast": _forecast(state, official, now) if official else None,
        "flux": _flux(state, now),
        "standing": sorted(state.alerts.standing(), key=_level, reverse=True),
        "recent": state.alerts.recent(RECENT_ALERTS),
        "feeds": feeds,
        "troubled_feeds": sum(bool(it.error) or it.is_stale(now) for it in feeds.values()),
        "sinks": station.alerter.sink_health(),
        "failed": {name: error is not None for name, error in station.forecaster.errors.items()},
        "forecasts": forecasts,
        "explanations": [it for own in forecasts.values() for it in _explanations(own)],
        "league": headline_contests(standings, settings.targets),
        "league_days": LEAGUE_DAYS,
    }


def _forecast(state: State, official: Forecasts, now: int) -> dict[str, Any]:
    targets, outlooks = official.targets, list(official.outlooks())
    disk = next((it for it in outlooks if it.scope == "disk"), None)
    patches = [it for it in outlooks if it.scope == "region"]
    summaries = state.observations.current(REGIONS, now - 2 * DAY)
    regions = notable_regions(patches, targets, summaries)
    return {
        "issued_at": outlooks[0].issued_at,
        "targets": targets,
        "leading": leading_class(targets),
        "disk": disk,
        "chances": disk and disk_chances(disk, targets, current_swpc_forecasts(state)),
        "regions": regions,
        "specks": len(patches) - len(regions),
        "sun": draw_disk(regions, outlooks[0].issued_at),
    }


def _explanations(forecasts: Forecasts) -> list[tuple[str, Outlook, str]]:
    written = [
        (place, it)
        for place, drivers in enumerate(forecasts.samples["drivers"].tolist())
        for it in drivers
        if it.startswith(MODEL_WRITTEN)
    ]
    outlooks = list(forecasts.outlooks()) if written else []
    return [(forecasts.model, outlooks[place], it) for place, it in written]


def _flux(state: State, now: int) -> dict[str, Any]:
    revisions = state.observations.read(FLUX, now - SPAN, now)
    minutes = first_satellite(revisions).drop_duplicates("time", keep="last")
    flares = state.observations.current(FLARES, now - SPAN, now)
    latest = current_flux(state).get("long")
    return {
        "plot": plot_flux(minutes, flares[flares["peak"].between(now - SPAN, now)], now),
        "latest": latest and FlareClass.of_flux(latest),
        "time": None if minutes.empty else int(minutes["time"].iloc[-1]),
    }


def _level(alert: dict[str, Any]) -> FlareClass:
    return FlareClass.parse(alert["in_force"][-1])
