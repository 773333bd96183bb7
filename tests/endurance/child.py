"""``flared`` itself, under a wall clock that stands still until it is told a time.

    python -m tests.endurance.child NOW --config FILE run

Each line of standard input is a new time. The answer is one line of standard output, once the
daemon's own schedule has finished the jobs that fell due.
"""

import os
import queue
import signal
import sys
import threading
import time

import time_machine

from flared.cli import main
from flared.service.schedule import Schedule

STARTED = queue.SimpleQueue()


def follow_orders(wall_clock):
    schedule = None
    for line in sys.stdin:
        schedule = schedule or STARTED.get()
        wall_clock.move_to(int(line))
        schedule.tick()
        while is_busy(schedule._scheduler):
            time.sleep(0.01)
        print("idle", flush=True)
    # The harness has gone, and nobody else would stop this process.
    os.kill(os.getpid(), signal.SIGTERM)


def start_and_tell(schedule, start=Schedule.start):
    start(schedule)
    STARTED.put(schedule)


def is_busy(scheduler):
    # In this order, because a job counts as running before it is given its next time.
    due = any(it.next_run_time.timestamp() <= time.time() for it in scheduler.get_jobs())
    return due or any(list(scheduler._lookup_executor("default")._instances.values()))


if __name__ == "__main__":
    Schedule.start = start_and_tell
    with time_machine.travel(int(sys.argv.pop(1)), tick=False) as wall_clock:
        threading.Thread(target=follow_orders, args=[wall_clock], daemon=True).start()
        main()
