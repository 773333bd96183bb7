"""Log lines for journald or a terminal."""

import logging
import os
import sys
import syslog

from flared.domain.times import format_time

_PRIORITIES = {
    logging.CRITICAL: syslog.LOG_CRIT,
    logging.ERROR: syslog.LOG_ERR,
    logging.WARNING: syslog.LOG_WARNING,
    logging.INFO: syslog.LOG_INFO,
    logging.NOTSET: syslog.LOG_DEBUG,
}

# journald splits a longer line than 48 kB, and reads a priority at the start of each piece.
_MAX_LINE = 4000

# These narrate routine work, such as each query or each run of a job.
_TALKATIVE = ("apscheduler", "drms", "waitress.queue")


def printable(text: str) -> str:
    """The text on one line, with line breaks and terminal controls spelt as escapes."""
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


class LineFormatter(logging.Formatter):
    """One line for each message, and an indented one for each line of its traceback."""

    def __init__(self, *, journal: bool, simulated: bool) -> None:
        super().__init__()
        self._journal = journal
        self._mark = "[simulated] " if simulated else ""

    def format(self, record: logging.LogRecord) -> str:
        lines = [record.getMessage()]
        if record.exc_info:
            lines += [f"  {it}" for it in self.formatException(record.exc_info).splitlines()]
        prefix = self._prefix(record) + self._mark
        return "\n".join(prefix + printable(line[:_MAX_LINE])[:_MAX_LINE] for line in lines)

    def _prefix(self, record: logging.LogRecord) -> str:
        if self._journal:
            return f"<{next(it for level, it in _PRIORITIES.items() if record.levelno >= level)}>"
        return f"{format_time(record.created)} {record.levelname:<7} "


def configure_logging(level: int = logging.INFO, *, simulated: bool = False) -> None:
    """Log to standard error, in place of the handler that drms installs when it is imported."""
    handler = logging.StreamHandler()
    handler.setFormatter(LineFormatter(journal=_stderr_is_journal(), simulated=simulated))
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(max(level, logging.ERROR))


def _stderr_is_journal() -> bool:
    # Terminals inherit the variable from the desktop's own services, so it must name this stream.
    stream = os.fstat(sys.stderr.fileno())
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"
