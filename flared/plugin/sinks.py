"""What a destination for alerts is.

A sink's factory is called with its options from the configuration, as one mapping in which secrets
have been filled in. It raises ``ConfigError`` if they are wrong, and makes no connection.
"""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from flared.domain.alerts import Alert
from flared.domain.errors import FlaredError


class DeliveryError(FlaredError):
    """A sink cannot take messages for now. The text is logged and stored, so it holds no secret."""


class RefusedError(DeliveryError):
    """A sink will never take this message, though it may take the next."""


class UnexplainedError(DeliveryError):
    """A sink did not take this message, and cannot tell a refusal from an outage."""


class Sink(Protocol):
    def send(self, alert: Alert) -> None:
        """Return once the message is delivered. After any error but a refusal, it comes again."""


@runtime_checkable
class RemindedSink(Sink, Protocol):
    """A sink whose receiver forgets an alert that is not repeated."""

    def remind(self, standing: Sequence[Alert]) -> None:
        """Called twice a minute, with the latest message for each episode and level in force."""
