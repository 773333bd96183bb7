import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks import ROWS
from benchmarks.harness.cases import Bench, Figure, Race, close
from benchmarks.harness.report import report
from benchmarks.harness.running import Outcome, Result, run
from benchmarks.harness.timing import Seconds
from tests.support import ROOT, SHARED_DATA

BENCH = Bench("cpu", threads=1, quick=True, archive_folder=Path("no-such-folder"))


def run_cases(monkeypatch, cases):
    monkeypatch.setitem(sys.modules, "benchmarks.sums", SimpleNamespace(cases=cases))
    return run("sums", BENCH)


def bench(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "benchmarks", "--quick", *map(str, arguments)],
        cwd=ROOT,
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
        check=False,
    )


def test_unequal_outputs_fail_a_row_which_keeps_its_earlier_results(monkeypatch):
    def cases(bench):
        for theirs in 1, 2:
            yield Race("Sums", "1", "sum", lambda: 1, theirs.conjugate, close(), target=2)

    outcome = run_cases(monkeypatch, cases)
    assert len(outcome.results) == 1
    assert "**sums failed.** AssertionError: Not equal" in report([outcome], BENCH, "CPU")


def test_a_row_without_its_data_is_skipped_with_the_reason(monkeypatch):
    outcome = run_cases(monkeypatch, lambda bench: [bench.archive])
    assert "Skipped sums: it needs real data; give --archive." in report([outcome], BENCH, "CPU")


def test_the_tables_give_both_ratios_and_mark_a_miss():
    result = Result("Sums", "9", "sum", 4, ours=Seconds(0.5, 0.25), theirs=Seconds(1.5, 1.5))
    outcome = Outcome("sums", [result], [Figure("A start", 4.321, "s", limit=5)])
    text = report([outcome], BENCH, "CPU")
    assert "| Sums | 9 | sum | 1.5 s | 500 ms | 3× | 6× | 4×, **missed** |" in text
    assert "| A start | 4.32 s | 5 s |" in text


def test_the_command_prints_a_row_and_the_machine():
    done = bench("ss")
    assert done.returncode == 0, done.stderr
    assert "| SS | 3 days of flux | C at `-O2` |" in done.stdout
    assert "CPUExecutionProvider; threads for each side: 1." in done.stdout


def test_an_unknown_row_is_refused():
    done = bench("sss")
    assert done.returncode == 2
    assert "no row is called sss" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("row", ROWS)
def test_a_row_agrees_with_its_baseline(row):
    done = bench(row, "--archive", SHARED_DATA / "archive")
    assert done.returncode == 0, done.stdout + done.stderr
    if f"Skipped {row}" in done.stdout:
        pytest.skip(done.stdout.splitlines()[0])
    assert done.stdout.count("\n| ") >= 2
