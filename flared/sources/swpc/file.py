"""One file on SWPC's server, read politely."""

from collections.abc import Callable, Generator, Mapping

from flared.domain.backoff import Backoff
from flared.domain.errors import DataError
from flared.plugin.sources import Delivery, Fault, SourceContext
from flared.sources.download import UnchangedError, download, shown
from flared.sources.errors import NoAnswerError, retry_after
from flared.sources.parsed import Parsed


class SwpcFile:
    """Each file backs off by itself, so that one that is broken never slows the others.

    Attributes:
        last: The last good copy.
        silent: Whether the last ``read`` made a request that drew no answer.
    """

    def __init__(
        self,
        context: SourceContext,
        path: str,
        parse: Callable[[bytes], Parsed],
        most_polls_between_tries: int = 4,
    ) -> None:
        settings = context.settings.swpc
        self.last: Parsed | None = None
        self.silent = False
        self._url = f"{settings.url.rstrip('/')}/json/{path}"
        self._timeout = settings.timeout
        self._parse = parse
        self._backoff = Backoff(settings.poll, context.clock, most_polls_between_tries)
        self._conditions: Mapping[str, str] = {}
        self._fault = Fault("")

    def read(self) -> Generator[Delivery, None, bool]:
        """Deliver the file if it has changed. Return whether ``last`` is the server's copy."""
        self.silent = False
        if self._backoff.waiting:
            yield self._fault
            return False
        try:
            answer = download(self._url, self._timeout, self._conditions)
            parsed = self._parse(answer.body)
        except DataError as error:
            if not (isinstance(error, UnchangedError) and self._conditions):
                self.silent = isinstance(error, NoAnswerError)
                self._fault = Fault(f"{shown(self._url)}: {error}")
                self._backoff.failed(retry_after(error))
                yield self._fault
                return False
        else:
            yield from parsed.deliveries()
            # Only now is it stored, and safe to be told that it has not changed.
            self.last, self._conditions = parsed, answer.conditions
        self._backoff.succeeded()
        return True

    def newest_stamp(self, now: int) -> int:
        """The last sign of life in the last good copy, or 0."""
        return max((it for it in self.last.stamps if it <= now), default=0) if self.last else 0
