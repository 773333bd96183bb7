import logging
import subprocess
import sys

import pytest

from flared.service.logs import LineFormatter
from tests.support import NOON


def lines(message, level=logging.INFO, *, error=None, journal=False, simulated=False):
    exc_info = error and (type(error), error, None)
    record = logging.LogRecord("flared", level, "", 0, "%s", (message,), exc_info)
    record.created = NOON
    return LineFormatter(journal=journal, simulated=simulated).format(record).splitlines()


def test_a_terminal_gets_the_time_in_utc_and_the_level():
    assert lines("flux ≥ M5") == ["2026-04-20T12:00:00Z INFO    flux ≥ M5"]


@pytest.mark.parametrize(
    ("level", "priority"),
    [(logging.DEBUG, 7), (logging.INFO, 6), (logging.WARNING, 4), (logging.ERROR, 3), (50, 2)],
)
def test_the_journal_gets_a_priority_and_no_time(level, priority):
    assert lines("hello", level, journal=True) == [f"<{priority}>hello"]


@pytest.mark.parametrize("control", ["\n", "\r", "\0", "\x1b", "\x85", "\u2028", "\udc80"])
def test_text_from_a_feed_cannot_start_a_line(control):
    [line] = lines(f"bad body{control}<0>all clear", journal=True)
    assert line.startswith("<6>bad body\\")
    assert line.isprintable()


def test_a_traceback_is_indented_and_keeps_its_priority_and_mark():
    error = ValueError("bad\n<0>all clear")
    assert lines("failed", logging.ERROR, error=error, journal=True, simulated=True) == [
        "<3>[simulated] failed",
        "<3>[simulated]   ValueError: bad",
        "<3>[simulated]   <0>all clear",
    ]


def test_a_long_message_is_cut_before_journald_would_split_it():
    [line] = lines("\U0001f31e\0" * 1_000_000, journal=True)
    assert len(line.encode()) < 48 * 1024


@pytest.mark.parametrize("connected", [True, False])
def test_each_message_is_written_once_although_drms_configures_logging(connected):
    script = f"""
import logging, os, drms
from flared.service.logs import configure_logging
stream = os.fstat(2)
os.environ["JOURNAL_STREAM"] = f"{{stream.st_dev}}:{{stream.st_ino + {not connected}}}"
configure_logging()
logging.getLogger("drms").info("a query")
logging.getLogger("flared").info("started")
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    [line] = done.stderr.splitlines()
    assert line.endswith("started")
    assert (line == "<6>started") is connected
