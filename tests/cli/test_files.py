import os
import tomllib

from typer.testing import CliRunner

from flared.cli import app
from flared.plugin.candidates import find_candidates
from flared.service.shipped import SHIPPED
from tests.support import ROOT


def files(folder):
    return CliRunner().invoke(app, ["files", str(folder)])


def test_it_writes_what_is_missing_and_keeps_what_was_edited(tmp_path):
    folder = tmp_path / "new" / "etc"
    files(folder)
    (folder / "config.yaml").write_text("device: cpu")
    (unit := folder / "systemd" / "flared.service").unlink()
    assert files(folder).output.splitlines() == [
        f"Kept {folder / 'config.yaml'}, which differs from this version's.",
        f"Files written to {folder}: 1",
    ]
    assert (folder / "config.yaml").read_text() == "device: cpu"
    assert unit.read_bytes() == (ROOT / "systemd" / "flared.service").read_bytes()


def test_the_example_plugins_are_trusted_under_any_umask(tmp_path):
    before = os.umask(0)
    try:
        files(tmp_path)
    finally:
        os.umask(before)
    found = [it for it in find_candidates([tmp_path / "plugins"]) if not it.entry_point]
    assert [it.name for it in found if it.files()] == ["jsonl", "logistic", "mcintosh"]


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "taken").touch()
    assert f"cannot write {tmp_path / 'taken'}" in str(files(tmp_path / "taken").exception)


def test_the_wheel_gets_the_same_files():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    included = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert included == {it: f"flared/shipped/{it}" for it in SHIPPED}
