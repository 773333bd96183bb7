import os
import sqlite3
import threading
from contextlib import closing

import pandas as pd
import pytest
from typer.testing import CliRunner

from flared.cli import app
from flared.domain.errors import StoreError
from flared.domain.tables import FLUX, Records
from flared.store.folder import daemon_lock
from flared.store.state import State
from tests.support import NOON
from tests.support.daemon import write_config
from tests.support.webhook import eventually


@pytest.fixture
def flared(tmp_path):
    def invoke(*arguments):
        words = ["--config", write_config(tmp_path), *arguments]
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout

    return invoke


def add_flux(state, first, count):
    times = [NOON - 60 * minute for minute in range(first, first + count)]
    rows = pd.DataFrame({"time": times, "satellite": 18, "long": 1e-6})
    state.observations.receive(Records(FLUX, rows))


def minutes_in(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT count(*) FROM flux").fetchone()[0]


def damaged(path):
    with path.open("r+b") as file:
        file.seek(-4096, os.SEEK_END)
        file.write(b"\xff" * 4096)


def newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")


def garbage(path):
    path.write_bytes(b"<html>" * 1000)


def test_a_path_that_ends_in_a_slash_is_a_folder_even_if_it_is_new(flared, state, tmp_path):
    add_flux(state, 0, 3)
    flared("backup", f"{tmp_path}/srv/backups/")
    assert [minutes_in(it) for it in (tmp_path / "srv" / "backups").iterdir()] == [3]


def test_a_backup_holds_whole_transactions_while_another_thread_writes(flared, state, tmp_path):
    done, written = threading.Event(), []

    def write():
        while not done.is_set():
            add_flux(state, 100 * len(written), 100)
            written.append(1)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        for number in range(4):
            eventually(lambda: len(written) > number)  # noqa: B023
            committed = len(written)
            flared("backup", tmp_path / f"{number}.db")
            minutes = minutes_in(tmp_path / f"{number}.db")
            assert minutes % 100 == 0
            assert minutes >= 100 * committed
    finally:
        done.set()
        writer.join()


def test_a_folder_gets_one_dated_file(flared, state, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    printed = flared("backup", folder)
    [file] = folder.iterdir()
    assert printed.strip() == str(file)
    assert file.match("flared-2*T*Z.db")


def test_a_file_is_replaced_only_by_force_and_the_database_never(flared, state, tmp_path):
    add_flux(state, 0, 3)
    (target := tmp_path / "precious").write_text("keep")
    with pytest.raises(StoreError, match="--force"):
        flared("backup", target)
    assert target.read_text() == "keep"
    flared("backup", target, "--force")
    assert minutes_in(target) == 3
    with pytest.raises(StoreError, match="the database itself"):
        flared("backup", state.database.path, "--force")


def test_a_wrong_state_dir_gives_no_empty_backup(flared, tmp_path):
    with pytest.raises(StoreError, match="Check state_dir"):
        flared("backup", tmp_path / "copy.db")
    assert not (tmp_path / "state").exists()


def test_a_missing_folder_is_named(flared, state, tmp_path):
    with pytest.raises(StoreError, match=r"cannot write .*nowhere/copy.db: No such file"):
        flared("backup", tmp_path / "nowhere" / "copy.db")


@pytest.mark.parametrize("spoil", [damaged, newer, garbage])
def test_a_spoilt_database_replaces_no_good_backup(flared, state, tmp_path, spoil):
    add_flux(state, 0, 2000)
    flared("backup", tmp_path / "copy.db")
    state.database.close()
    spoil(state.database.path)
    before = state.database.path.read_bytes()
    with pytest.raises(StoreError, match=r"(damaged|newer).*[Rr]estore a"):
        flared("backup", tmp_path / "copy.db", "--force")
    assert minutes_in(tmp_path / "copy.db") == 2000
    assert state.database.path.read_bytes() == before


def test_restoring_keeps_the_old_database_with_its_write_ahead_log(flared, state, tmp_path):
    add_flux(state, 0, 10)
    flared("backup", tmp_path / "copy.db")
    add_flux(state, 10, 5)
    # The files as a crash would leave them.
    crashed = {it: it.read_bytes() for it in state.folder.glob("flared.db*")}
    state.database.close()
    for path, content in crashed.items():
        path.write_bytes(content)

    printed = flared("restore", tmp_path / "copy.db")

    [aside] = state.folder.glob("replaced-*")
    assert str(aside) in printed
    assert minutes_in(aside / "flared.db") == 15
    with State(state.folder).database.reading() as connection:
        assert connection.execute("SELECT count(*) FROM flux").fetchone() == (10,)
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_restoring_mends_a_damaged_database(flared, state, tmp_path):
    add_flux(state, 0, 10)
    flared("backup", tmp_path / "copy.db")
    state.database.close()
    garbage(state.database.path)
    flared("restore", tmp_path / "copy.db")
    assert minutes_in(state.database.path) == 10


@pytest.mark.parametrize("spoil", [damaged, newer, garbage, lambda path: path.write_bytes(b"")])
def test_a_spoilt_backup_is_not_restored(flared, state, tmp_path, spoil):
    add_flux(state, 0, 2000)
    flared("backup", tmp_path / "copy.db")
    spoil(tmp_path / "copy.db")
    with pytest.raises(StoreError, match="Nothing was changed"):
        flared("restore", tmp_path / "copy.db")
    assert minutes_in(state.database.path) == 2000


def test_nothing_is_restored_under_a_running_daemon(flared, state, tmp_path):
    flared("backup", tmp_path / "copy.db")
    with daemon_lock(state.folder), pytest.raises(StoreError, match=r"running.*Stop it first"):
        flared("restore", tmp_path / "copy.db")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_leaves_the_service_its_files_and_nothing_behind_links(flared, tmp_path):
    service = 61234
    (folder := tmp_path / "state").mkdir()
    (outside := tmp_path / "outside").mkdir()
    (outside / "roots").touch()
    (folder / "link").symlink_to(outside)
    (folder / "second-name").hardlink_to(outside / "roots")
    os.chown(folder, service, service)

    State(folder).database.close()
    assert (folder / "flared.db").stat().st_uid == service
    flared("backup", tmp_path / "copy.db")
    flared("restore", tmp_path / "copy.db")

    assert [it.name for it in folder.rglob("*") if it.lstat().st_uid != service] == ["second-name"]
    assert outside.stat().st_uid == (outside / "roots").stat().st_uid == 0
