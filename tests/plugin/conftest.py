import pytest

from flared.config.settings import Settings
from flared.plugin.dropins import DropIns
from flared.plugin.registry import Registry


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "plugins").mkdir()
    return folder


@pytest.fixture
def settings(tmp_path, folder):
    return Settings(state_dir=tmp_path / "state", plugin_dirs=[folder], device="cpu")


@pytest.fixture
def registry(settings):
    with DropIns(settings) as drop_ins:
        yield Registry.built_in(drop_ins)
