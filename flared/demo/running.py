"""The real daemon on the simulated Sun."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from flared.config.settings import ForecastSettings, Settings
from flared.config.sources import SourceSettings
from flared.demo.sun import SimulatedSun
from flared.demo.upstream import Upstream
from flared.plugin.registry import Registry
from flared.service.daemon import serve
from flared.store.state import State


def run_demo(configured: Settings, seed: int) -> None:
    """Run until SIGTERM or SIGINT, in a state folder that is then removed.

    Only built-in plugins run: a third party's source would bring real data in.
    """
    # A proxy cannot reach this machine's loopback.
    os.environ["no_proxy"] = "*"
    with (
        TemporaryDirectory(prefix="flared-demo-", ignore_cleanup_errors=True) as folder,
        Upstream(SimulatedSun(int(time.time()), seed), time.time) as upstream,
    ):
        settings = demo_settings(configured, Path(folder), upstream.url)
        serve(settings, Registry.built_in(), State(settings.state_dir), simulated=True)


def demo_settings(configured: Settings, folder: Path, url: str) -> Settings:
    """The defaults, but for where to listen and which device to use. So there are no sinks."""
    feeds = {
        "swpc": {"url": url, "poll": "5s"},
        "jsoc": {"url": url, "poll": "30s"},
        "archives": {"mirror": url, "catch_up": False},
    }
    # Unlike the constructor, this reads no FLARED_* variable.
    return Settings.model_construct(
        state_dir=folder,
        http=configured.http,
        device=configured.device,
        sources=SourceSettings.model_validate(feeds),
        forecast=ForecastSettings.model_validate({"every": "30s"}),
    )
