import signal
import threading

import pytest
from typer.testing import CliRunner

from flared.cli import app
from flared.domain.tables import FLARES
from flared.domain.times import DAY, parse_time
from flared.store.state import State
from tests.support import run_flared
from tests.support.daemon import running_daemon, write_config
from tests.support.mirror import Mirror, mirror_history, serve_definitive
from tests.support.reports import events_file
from tests.support.upstream import FakeUpstream

DAY_OF_X9 = parse_time("2017-09-06")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with Mirror(tmp_path / "mirror") as running:
        monkeypatch.setenv("FLARED_SOURCES__ARCHIVES__MIRROR", running.url)
        monkeypatch.setenv("FLARED_STATE_DIR", str(tmp_path / "state"))
        yield running


def backfill(options):
    return CliRunner().invoke(app, ["backfill", *options.split()])


def test_it_says_what_it_got_and_what_is_complete(mirror, real_data):
    for code in ("events", "SRS"):
        recording = real_data / "wire" / "text" / f"20170906{code}.txt"
        mirror.put_report(code, DAY_OF_X9, recording.read_bytes())
    result = backfill("--from 2017-09-06 --to 2017-09-08 --skip sharp --skip flux --skip forecasts")
    assert (result.exit_code, result.stdout.splitlines()) == (
        0,
        [
            "flares: 1 of 3 days complete",
            "  7 new in flares",
            "  6 new in flare_regions",
            "  2 days missing from the archive: 2017-09-07 to 2017-09-08",
            "regions: 1 of 3 days complete",
            "  6 new in regions",
            "  2 days missing from the archive: 2017-09-07 to 2017-09-08",
        ],
    )
    assert (
        "flares: 2017-09-06\nregions: 2017-09-06\nforecasts: nothing" in backfill("--status").stdout
    )


def test_a_damaged_file_fails_the_command_after_the_rest_is_in(mirror):
    mirror.put_report("events", DAY_OF_X9, events_file(DAY_OF_X9))
    mirror.put_report("events", DAY_OF_X9 + DAY, b"")
    result = backfill("--from 2017-09-06 --to 2017-09-07 --only flares")
    assert "1 of 2 days complete" in result.stdout
    assert "2017-09-07: 20170907events.txt: the report has no date" in result.stdout
    assert "some days of flares could not be read" in str(result.exception)


def test_a_mirror_with_nothing_in_it_is_an_error(mirror):
    result = backfill("--from 2017-09-06 --to 2017-09-06 --only flux")
    assert "mirror's layout" in str(result.exception)


def test_the_series_can_be_chosen(mirror, monkeypatch):
    with FakeUpstream() as jsoc:
        monkeypatch.setenv("FLARED_SOURCES__JSOC__URL", jsoc.url)
        result = backfill("--from 2012-08-01 --to 2012-09-01 --only sharp --series nrt")
    assert result.stdout == "sharp-nrt: 1 of 1 day complete\n"
    assert len(jsoc.asked("720s_nrt[][2012.09.01")) == len(jsoc.asked()) == 1


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("", "give the first day"),
        ("--from 2020-02-01 --to 2020-01-01", "after the last day"),
        ("--from 2199-01-01", "after the last day"),
        ("--from 2020-01-01 --only sunspots", "is not one of"),
        ("--from 2020-01-01 --only flux --skip flux", "nothing to get"),
    ],
)
def test_wrong_options_are_explained(mirror, options, reason):
    result = backfill(options)
    assert (result.exit_code, mirror.requests) == (2, [])
    assert reason in result.stderr


def test_ctrl_c_keeps_the_days_so_far(mirror, tmp_path):
    mirror.put_report("events", DAY_OF_X9 + DAY, events_file(DAY_OF_X9 + DAY))
    released = threading.Event()
    mirror.faults["20170906"] = lambda request: released.wait()
    command = ("backfill", "--from", "2017-09-06", "--to", "2017-09-07")
    with running_daemon(write_config(tmp_path), command=command) as process:
        process.wait_for(lambda: mirror.asked("20170906"))
        assert process.stop(signal.SIGINT) == 130
    released.set()
    assert "run this again" in process.log
    assert "Traceback" not in process.log
    assert State(tmp_path / "state").backfills.complete_days(FLARES) == {DAY_OF_X9 + DAY}


@pytest.mark.slow
def test_a_plain_train_follows_a_backfill(mirror, storm, tmp_path):
    first, last = parse_time("2013-10-15"), parse_time("2013-11-05")
    mirror_history(mirror, storm.observations, first, last)
    with FakeUpstream(storm.observations.current) as jsoc:
        serve_definitive(jsoc)
        options = "--from", "2013-10-15", "--to", "2013-11-05"
        result = run_flared("backfill", *options, env=jsoc.env() | mirror.env())
    assert result.returncode == 0, result.stdout + result.stderr
    assert "sharp: 22 of 22 days complete" in result.stdout
    result = run_flared("train", "--output", tmp_path / "models")
    assert result.returncode == 0, result.stderr
    assert "2013-10-15" in (tmp_path / "models" / "consensus" / "manifest.yaml").read_text()
