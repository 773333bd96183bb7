"""Runs a row."""

import os
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing import get_context

from benchmarks.harness.cases import Bench, Figure, Race, SkippedError
from benchmarks.harness.timing import Seconds, run_race

# Libraries read these as they load. torch and flared's onnxruntime sessions follow the first.
THREAD_VARIABLES = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"


@dataclass(frozen=True)
class Result:
    work: str
    size: str
    baseline: str
    target: float | None
    ours: Seconds
    theirs: Seconds


@dataclass
class Outcome:
    row: str
    results: list[Result] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    skipped: str = ""
    failure: str = ""


def run_apart(row: str, bench: Bench) -> Outcome:
    """In a new process, so that no row inherits another's heap, caches or thread pools."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(bench.threads)))
    started = time.perf_counter()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        try:
            outcome = pool.submit(run, row, bench).result()
        except BrokenProcessPool:
            outcome = Outcome(row, failure="its process died")
    print(f"{row} took {time.perf_counter() - started:.0f} s", file=sys.stderr)
    return outcome


def run(row: str, bench: Bench) -> Outcome:
    """A row that fails keeps what it had measured, and costs no other row its figures."""
    outcome = Outcome(row)
    try:
        for case in import_module(f"benchmarks.{row}").cases(bench):
            if isinstance(case, Race):
                ours, part = run_race(case, once=bench.quick)
                times = ours, Seconds(part.wall / case.their_share, part.cpu / case.their_share)
                outcome.results.append(
                    Result(case.work, case.size, case.baseline, case.target, *times)
                )
            else:
                outcome.figures.append(case)
    except SkippedError as reason:
        outcome.skipped = str(reason)
    except Exception as error:
        traceback.print_exc()
        outcome.failure = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
    return outcome
