import threading

import pandas as pd

from flared.domain.tables import FLUX, Records
from flared.domain.times import MINUTE
from flared.store.state import State
from tests.support import NOON
from tests.support.webhook import eventually


def test_a_waiting_writer_goes_before_the_next_part_of_an_import(state, clock):
    rows = pd.DataFrame({"time": range(NOON - 200_000 * MINUTE, NOON, MINUTE), "satellite": 0})
    parts, overtaken = [], []
    importer = State(state.folder, clock).observations
    importing = threading.Thread(target=importer.load, args=(Records(FLUX, rows), parts.append))
    importing.start()
    for turn in range(1, 6):
        eventually(lambda turn=turn: len(parts) > 2 * turn)
        before = len(parts)
        with state.database.writing():
            overtaken.append(len(parts) - before)
    importing.join()
    # A thread may be held up between counting and asking, but not every time.
    assert sorted(overtaken)[-2] <= 2
    assert sum(parts) == len(rows)


def test_a_bulk_write_inside_another_write_does_not_wait_for_itself(state):
    with state.database.writing() as outer, state.database.writing(bulk=True) as inner:
        assert inner is outer
