"""The ``sources`` section."""

from flared.config.fields import Interval, Section, Url, written


class SwpcSettings(Section):
    url: Url = "https://services.swpc.noaa.gov"
    poll: Interval = written("60s")


class JsocSettings(Section):
    url: Url = "http://jsoc.stanford.edu"
    poll: Interval = written("4m")


class ArchiveSettings(Section):
    mirror: Url | None = None


class SourceSettings(Section):
    swpc: SwpcSettings = SwpcSettings()
    jsoc: JsocSettings = JsocSettings()
    archives: ArchiveSettings = ArchiveSettings()
