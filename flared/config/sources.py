"""The ``sources`` section."""

from typing import Annotated

from pydantic import ByteSize, Field

from flared.config.fields import Interval, Section, Url, written


class SwpcSettings(Section):
    url: Url = "https://services.swpc.noaa.gov"
    poll: Interval = written("60s")
    timeout: Interval = written("20s")


class JsocSettings(Section):
    url: Url = "http://jsoc.stanford.edu"
    poll: Interval = written("4m")
    timeout: Interval = written("90s")
    cache: Annotated[ByteSize, Field(ge=10**6)] = written("2GB")


class ArchiveSettings(Section):
    mirror: Url | None = None
    timeout: Interval = written("120s")
    catch_up: bool = True


class SourceSettings(Section):
    swpc: SwpcSettings = SwpcSettings()
    jsoc: JsocSettings = JsocSettings()
    archives: ArchiveSettings = ArchiveSettings()
