import pytest

from flared.sources.files.conventions import Conventions
from flared.sources.files.importing import store_files
from flared.sources.files.reading import read_files
from flared.store.state import State


@pytest.fixture
def imported(tmp_path):
    """Import paths into one store, and return that store."""
    state = State(tmp_path / ".state", lambda: 2_000_000_000)

    def run(*paths, skip_bad=False, **conventions):
        store_files(read_files(paths, Conventions(**conventions), skip_bad=skip_bad), state)
        return state.observations

    run.state = state
    return run


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save
