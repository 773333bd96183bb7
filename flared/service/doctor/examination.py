"""The order of the checks. Each runs unless something that it needs is broken."""

from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from flared.config.settings import Settings
from flared.domain.errors import FlaredError
from flared.plugin.registry import Registry
from flared.service.doctor import installation, surroundings
from flared.service.doctor.finding import Finding

Report = tuple[str, Finding]
_Result = TypeVar("_Result")


def examine(
    load_settings: Callable[[], Settings], load_registry: Callable[[], Registry], timeout: int
) -> Iterator[Report]:
    settings = yield from _checked("configuration", installation.configuration(load_settings))
    if settings is None:
        return
    state = yield from _checked("state", installation.state(settings.state_dir))
    registry = yield from _checked("plugins", installation.plugins(load_registry))
    runtime = yield from _checked("device", installation.device(settings.device))
    yield from _checked("daemon", surroundings.daemon(settings.http.listen))
    yield from _checked("clock", surroundings.clock(settings.sources.swpc.url, timeout))
    if state is None or registry is None:
        yield "the rest", Finding("warning", "feeds, models and sinks were not checked")
        return
    yield from _checked("feeds", surroundings.feeds(settings, registry, state, timeout))
    if runtime is not None:
        models = installation.models(settings, registry, state, runtime)
        cards = yield from _checked("models", models)
        yield from _checked("images", surroundings.images(settings, cards or [], state, timeout))
    yield from _checked("sinks", surroundings.sinks(settings, registry, state))


def _checked(
    topic: str, check: Generator[Finding, None, _Result]
) -> Generator[Report, None, _Result | None]:
    """A check's findings and its result. flared's own errors come with their remedy."""
    try:
        while True:
            yield topic, next(check)
    except StopIteration as finished:
        return finished.value
    except (FlaredError, OSError) as error:
        yield topic, Finding("problem", " ".join(str(error).split()))
        return None
