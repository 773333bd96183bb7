"""Which stretch of the stored flux to search for flares, so that none is missed or repeated."""

from flared.alerts.detection import LONGEST_GAP, Sample, find_flares
from flared.alerts.flares import LATE, report
from flared.domain.alerts import Alert, FlareEpisode
from flared.domain.tables import FLUX
from flared.domain.times import DAY, HOUR
from flared.snapshot.flux import first_satellite
from flared.store.alerts import FluxWatch
from flared.store.state import State

# The feed's longest file. Flares missed before that are not reported.
_REACH = 7 * DAY
# What the detector is given before the first minute that matters.
_RUN_UP = LONGEST_GAP + 3 * HOUR


def look_for_flares(state: State) -> tuple[list[FlareEpisode], list[Alert]]:
    """Call inside the write that stores the outcome.

    Its bearings are the flux's own times, not the clock's, which may jump.
    """
    now, store = int(state.clock()), state.alerts
    span = state.observations.span(FLUX)
    if span is None:
        return [], []
    newest, watch = span[1], store.flux_watch()
    # The extra second takes in what arrived just after a seal.
    arrivals = (min(watch.looked_at, now) if watch else now - LATE, now + 1)
    oldest_new = store.oldest_new_flux(newest - _REACH, arrivals)
    if watch is None:
        if oldest_new is None:
            return [], []
        watch = FluxWatch(newest, newest, now)
    store.save_flux_watch(FluxWatch(watch.began, newest, now))

    episodes = (it.episode for it in store.open_episodes())
    running = [it for it in episodes if isinstance(it, FlareEpisode)]
    if not running and oldest_new is None and newest == watch.newest:
        return [], []
    unseen = max(min(watch.newest, oldest_new or newest, newest), newest - _REACH)
    first = max(min([unseen, *(it.start for it in running)]), newest - 2 * _REACH) - _RUN_UP
    minutes = first_satellite(state.observations.read(FLUX, first, newest))
    minutes = minutes[minutes["long"] > 0].drop_duplicates("time", keep="last")
    if minutes.empty:
        return list(running), []
    samples = list(map(Sample, *(minutes[it].tolist() for it in ("time", "long", "satellite"))))
    known = [*running, *store.ended_flares(first)]
    since = max(watch.began, unseen - LATE)
    return report(known, find_flares(samples), since, samples[-1].time, now)
