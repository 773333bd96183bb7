"""The daemon's life, from taking its lock to its last log line."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from importlib.metadata import version

from flared.config.settings import Settings
from flared.plugin.registry import Registry
from flared.service import server, systemd
from flared.service.api import create_app
from flared.service.logs import configure_logging
from flared.service.memory import keep_heap_small
from flared.service.reloading import Reloader
from flared.service.schedule import Schedule
from flared.service.signals import listen_for_reload, listen_for_stop
from flared.service.station import Station
from flared.store.folder import daemon_lock
from flared.store.integrity import refuse_damage
from flared.store.state import State

log = logging.getLogger(__name__)

_TICK_SECONDS = 1.0
# Enough for a small store. A job reads the whole of a large one, which must start no later.
_DAMAGE_SECONDS = 0.3


def serve(
    settings: Settings,
    registry: Registry,
    state: State,
    *,
    simulated: bool = False,
    reload: Callable[[], Settings] | None = None,
) -> None:
    """Run until SIGTERM or SIGINT. With ``reload``, follow drop-ins and obey SIGHUP.

    Call it from the main thread, as the last thing that the process does: the process exits a few
    seconds after the signal, whatever is still running.
    """
    keep_heap_small()
    stop = listen_for_stop()
    configure_logging(simulated=simulated)
    with ExitStack() as running:
        running.enter_context(daemon_lock(state.folder))
        refuse_damage(state.database, _DAMAGE_SECONDS)
        if registry.drop_ins:
            registry.drop_ins.watch()
        station = Station(settings, registry, state, simulated=simulated)
        schedule = Schedule()
        for job in station.jobs():
            schedule.add(job)
        if reload and registry.drop_ins:
            reloader = Reloader(station, schedule, registry.drop_ins, reload, listen_for_reload())
            schedule.add(reloader.job)
        address = server.answer(create_app(station, schedule), settings.http.listen)
        log.info("flared %s, with its state in %s", version("flared"), state.folder)
        log.info("models: %s; on %s", ", ".join(station.forecaster.errors), station.provider)
        log.info("listening on http://%s", address)

        station.alerter.start()
        running.callback(station.stop)
        schedule.start()
        running.callback(schedule.stop)
        systemd.notify("READY=1")
        supervise(schedule, stop)
        systemd.notify("STOPPING=1")
        log.info("stopping")


def supervise(schedule: Schedule, stop: threading.Event) -> None:
    """Keep the schedule on time, and the watchdog fed for as long as no job is stuck."""
    watchdog = systemd.watchdog_interval()
    reported: list[str] = []
    while not stop.wait(min(_TICK_SECONDS, watchdog or _TICK_SECONDS)):
        schedule.tick()
        stalled = schedule.stalled()
        if stalled and stalled != reported:
            log.error("stuck: %s. The daemon needs a restart.", ", ".join(stalled))
        if watchdog and not stalled:
            systemd.notify("WATCHDOG=1")
        reported = stalled
