"""The full fault run: ``python -m tests.endurance [--seed N] [--tmpfs]``."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from flared.domain.times import DAY
from tests.endurance.invariants import INVARIANTS, big_flares, usage_by_quarter, violations
from tests.endurance.plan import FULL, QUICK
from tests.endurance.run import Run


def report(run):
    plan = run.plan
    print(f"{plan.size.length / DAY:g} simulated days, {len(plan.spells)} faults, {run.disk.kind}")
    print(f"kills: {run.counts['kills']}, of which {run.counts['kills in a write']} in a write")
    print(f"forecasts: {len(run.ledger.forecasts)}; messages: {len(run.ledger.alerts)}")
    print(f"repeated deliveries: {len(run.steady.messages) - len(run.ledger.alerts)}")
    print(f"flares of M1 or more: {len(big_flares(run))}")
    for name, delays in run.delays.items():
        print(f"seconds to an alert, {name}: {', '.join(f'{it:.2f}' for it in delays)}")
    for usage in usage_by_quarter(run) if plan.size.kill_free else []:
        print("{:.1f} MB, {:g} threads, {:g} descriptors".format(*usage))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.endurance")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="the short form that CI runs")
    parser.add_argument("--tmpfs", action="store_true", help="fill a real file system; needs root")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="flared-endurance-"))
    print(f"Working in {folder}, which is kept if the run fails.", flush=True)
    size = QUICK if options.quick else FULL
    with Run(folder, size, options.seed, tmpfs=options.tmpfs).completed() as run:
        report(run)
        broken = violations(run)
    for name in (it.__name__ for it in INVARIANTS):
        print("FAIL" if name in broken else "ok  ", name.replace("_", " "))
        for problem in broken.get(name, []):
            print(f"       {problem}")
    if broken:
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
