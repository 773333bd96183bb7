"""Taking up changes while the daemon runs: to the plugins, and on SIGHUP to the configuration."""

import logging
import threading
from collections.abc import Callable

from flared.config.settings import Settings
from flared.domain.errors import FlaredError
from flared.plugin.dropins import DropIns
from flared.service.drop_in_sources import DropInSources
from flared.service.schedule import Job, Schedule
from flared.service.station import Station

log = logging.getLogger(__name__)

_SCAN_SECONDS = 2
_NEED_A_RESTART = {"state_dir": "state_dir", "http": "http.listen", "device": "device"}


class Reloader:
    """``asked`` is set to have the configuration read again, by ``load``."""

    def __init__(
        self,
        station: Station,
        schedule: Schedule,
        drop_ins: DropIns,
        load: Callable[[], Settings],
        asked: threading.Event,
    ) -> None:
        self.job = Job("plugins", _SCAN_SECONDS, self._follow, asked.is_set)
        self._station, self._schedule, self._drop_ins = station, schedule, drop_ins
        self._load, self._asked = load, asked
        self._sources = DropInSources(drop_ins, station.registry, station.state)

    def _follow(self) -> None:
        if self._asked.is_set():
            self._asked.clear()
            self._reload()
        self._drop_ins.scan()
        self._station.drop_in_pollers = self._sources.pollers(self._station.settings)
        self._reschedule()

    def _reload(self) -> None:
        old = self._station.settings
        try:
            written = self._load()
            new = written.model_copy(update={it: getattr(old, it) for it in _NEED_A_RESTART})
            self._drop_ins.settings = new
            self._drop_ins.scan()
            self._station.reconfigure(new)
        except FlaredError as error:
            reason = " ".join(str(error).split())
            log.error("the new configuration is refused, and the old one stays: %s", reason)
            return
        finally:
            self._drop_ins.settings = self._station.settings
        self._reschedule()
        for field, key in _NEED_A_RESTART.items():
            if getattr(written, field) != getattr(old, field):
                log.warning("%s has changed, which takes effect only after a restart", key)
        log.info("the configuration has been reloaded")

    def _reschedule(self) -> None:
        self._schedule.replace([*self._station.jobs(), self.job])
