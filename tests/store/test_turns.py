import threading
import time


def test_a_waiting_writer_goes_before_the_next_of_a_series_of_bulk_writes(state):
    order, asking = [], threading.Event()

    def write():
        asking.set()
        with state.database.writing():
            order.append("daemon")

    waiting = threading.Thread(target=write)
    with state.database.writing(bulk=True):
        waiting.start()
        asking.wait()
        # By now SQLite looks for the lock only ten times a second.
        time.sleep(1)
    with state.database.writing(bulk=True):
        order.append("import")
    waiting.join()
    assert order == ["daemon", "import"]


def test_a_bulk_write_inside_another_write_does_not_wait_for_itself(state):
    with state.database.writing() as outer, state.database.writing(bulk=True) as inner:
        assert inner is outer
