"""Checks of what flared talks to."""

import time
from collections.abc import Generator
from contextlib import suppress
from email.utils import parsedate_to_datetime

import requests

from flared.alerts.routes import build_routes
from flared.config.fields import Address
from flared.config.settings import Settings
from flared.domain.errors import FlaredError
from flared.domain.forecasts import ModelCard
from flared.domain.times import MINUTE
from flared.plugin.registry import Registry
from flared.service.doctor.finding import Finding
from flared.service.fetching import fetch_once, run_together
from flared.service.imagery import Imagery, Needs
from flared.service.wording import age, freshness
from flared.sources.polling import FeedHealth, pollers
from flared.store.state import State

Findings = Generator[Finding, None, None]

_REPLY_SECONDS = 5
# More than SWPC's answers are cached for, and less than would make records look future-dated.
_MAX_CLOCK_ERROR = 2 * MINUTE
_SET_THE_CLOCK = "Synchronise the clock, for example with `timedatectl set-ntp true`."


def daemon(address: Address) -> Findings:
    if not address.port:
        yield Finding("warning", "not checked, because http.listen takes any free port")
        return
    with requests.Session() as session:
        session.trust_env = False
        try:
            replies = [
                session.get(f"http://{address}/{it}", timeout=_REPLY_SECONDS, allow_redirects=False)
                for it in ("healthz", "readyz")
            ]
            faults = [it.json()["error"] for it in replies if not it.json()["ok"]]
        except requests.ConnectionError:
            yield Finding("ok", f"not running at {address}")
        except (requests.RequestException, KeyError, TypeError):
            remedy = "Stop the program that holds the port, or change http.listen."
            yield Finding("problem", f"what listens at {address} does not answer as flared", remedy)
        else:
            if faults:
                yield Finding("problem", "; ".join(faults), "Read its log: `journalctl -u flared`.")
            else:
                yield Finding("ok", f"healthy and forecasting at {address}")


def clock(swpc_url: str, timeout: int) -> Findings:
    """Compare with the date on an answer from SWPC."""
    errors: list[float] = []

    def compare() -> None:
        with suppress(requests.RequestException, KeyError, ValueError):
            headers = requests.head(swpc_url, timeout=timeout).headers
            cached_for = int(headers.get("Age", 0))
            errors.append(
                time.time() - parsedate_to_datetime(headers["Date"]).timestamp() - cached_for
            )

    run_together([compare], min(timeout, _REPLY_SECONDS))
    if not errors:
        yield Finding("warning", "not checked, because SWPC's server did not give its time")
    elif abs(error := errors[0]) <= _MAX_CLOCK_ERROR:
        yield Finding("ok", "agrees with SWPC's server")
    else:
        side = "ahead of" if error > 0 else "behind"
        yield Finding("problem", f"{age(abs(error))} {side} SWPC's server", _SET_THE_CLOCK)


def feeds(settings: Settings, registry: Registry, state: State, timeout: int) -> Findings:
    fetched = fetch_once(pollers(settings, registry, state), timeout)
    for name in registry.names("sources"):
        if name in fetched:
            yield _feed(name, fetched[name], state.clock())
        else:
            yield Finding("problem", f"{name} cannot be set up", "The daemon's log says why.")


def images(settings: Settings, cards: list[ModelCard], state: State, timeout: int) -> Findings:
    """Fetch the first few that the models need."""
    if (needs := Needs.of(cards)) == Needs():
        return
    imagery = Imagery(settings.sources.jsoc, state)

    def fetch() -> None:
        # Its health tells of the error.
        with suppress(FlaredError):
            imagery.fetch(needs, _REPLY_SECONDS)

    run_together([fetch], timeout)
    if not (feeds := imagery.health.feeds):
        yield Finding("warning", "not checked, because no region is known in the models' view")
    for name, health in feeds.items():
        yield _feed(name, health, state.clock())


def _feed(name: str, health: FeedHealth, now: float) -> Finding:
    text = f"{name}: {freshness(health, now)}"
    if health.error:
        return Finding(
            "problem" if health.is_stale(now) or not health.last_success else "warning",
            f"{text}; the fetch failed: {health.error}",
            "Check the network, any proxy, and the address under sources.",
        )
    if health.future:
        text = f"{text}; {health.future} records were refused as future-dated"
        return Finding("problem" if health.is_stale(now) else "warning", text, _SET_THE_CLOCK)
    if health.is_stale(now):
        remedy = "The service answers but has stopped updating. flared catches up when it resumes."
        return Finding("problem", text, remedy)
    return Finding("ok", text)


def sinks(settings: Settings, registry: Registry, state: State) -> Findings:
    """Set each sink up and read its record. Nothing is sent."""
    names = [it.name for it in build_routes(settings.alerts.sinks, registry)]
    for health in map(state.outbox.health, names):
        text = f"{health.name}: {health.delivered} delivered, {health.pending} waiting"
        if health.last_error and health.pending:
            remedy = "Mend the receiver or its address. What waits is then delivered in order."
            yield Finding("problem", f"{text}; last error: {health.last_error}", remedy)
        elif health.last_error or health.set_aside:
            text = f"{text}, {health.set_aside} refused; last error: {health.last_error or 'none'}"
            yield Finding("warning", text, "See `flared alerts`, which can also send a test.")
        else:
            yield Finding("ok", text)
    for name in sorted(set(state.outbox.waiting_sinks()) - set(names)):
        text = f"messages wait for {name}, which is no longer configured"
        yield Finding("warning", text, "To deliver them, give a sink that name.")
