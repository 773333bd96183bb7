"""How a feed fails."""

from flared.domain.errors import DataError


class FeedError(DataError):
    """A request failed. ``retry_after`` is how many seconds the server asked to be left alone."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class NoAnswerError(FeedError):
    """The server could not be reached, or took too long."""


class NotFoundError(FeedError):
    """The server has no such file."""


def retry_after(error: Exception) -> float:
    return error.retry_after if isinstance(error, FeedError) else 0
