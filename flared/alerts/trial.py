"""A marked test message, sent straight to the sinks and kept nowhere."""

from collections.abc import Iterator, Sequence

from flared.alerts.routes import Route
from flared.domain.alerts import Alert, time_in_id
from flared.plugin.sinks import DeliveryError


def try_sinks(routes: Sequence[Route], now: int) -> Iterator[tuple[str, str | None]]:
    """Each sink's name, with its error or None. The message is of a kind and level it takes."""
    episode = f"test-{time_in_id(now)}"
    for route in routes:
        alert = Alert(
            id=episode,
            episode=episode,
            subject=episode,
            kind=route.settings.kinds[0],
            state="firing",
            level=route.settings.min_class,
            time=now,
            text="This is a test of flared's alerts. Nothing has happened on the Sun.",
            test=True,
        )
        try:
            route.call(route.sink.send, alert)
        except DeliveryError as error:
            yield route.name, str(error)
        else:
            yield route.name, None
