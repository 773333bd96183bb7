"""The tables, in Markdown."""

import platform
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness.cases import Bench, Figure
from benchmarks.harness.running import Outcome, Result

_RACE_HEADINGS = (
    "Work",
    "Input",
    "Baseline",
    "Its time",
    "flared's",
    "Ratio",
    "In CPU time",
    "Target",
)
_FIGURE_HEADINGS = "What a user feels", "Measured", "Limit"


def report(outcomes: Sequence[Outcome], bench: Bench, provider: str) -> str:
    parts = [
        _table(_RACE_HEADINGS, [_race(it) for row in outcomes for it in row.results]),
        _table(_FIGURE_HEADINGS, [_figure(it) for row in outcomes for it in row.figures]),
        *(f"Skipped {it.row}: {it.skipped}." for it in outcomes if it.skipped),
        *(f"**{it.row} failed.** {it.failure}" for it in outcomes if it.failure),
        f"{_machine()}; {provider}; threads for each side: {bench.threads}.",
        "**Tiny inputs, run once: these figures measure nothing.**" if bench.quick else "",
    ]
    return "\n\n".join(filter(None, parts))


def _race(result: Result) -> list[str]:
    ours, theirs, target = result.ours, result.theirs, result.target
    ratio = theirs.wall / ours.wall
    return [
        result.work,
        result.size,
        result.baseline,
        _duration(theirs.wall),
        _duration(ours.wall),
        f"{_rounded(ratio)}×",
        f"{_rounded(theirs.cpu / ours.cpu)}×",
        _verdict(f"{target:g}×", ratio >= target) if target else "",
    ]


def _figure(figure: Figure) -> list[str]:
    value, unit, limit = figure.value, figure.unit, figure.limit
    verdict = _verdict(f"{limit:g} {unit}", value <= limit) if limit else ""
    return [figure.what, f"{_rounded(value)} {unit}", verdict]


def _verdict(goal: str, met: bool) -> str:
    return goal if met else f"{goal}, **missed**"


def _duration(seconds: float) -> str:
    return f"{_rounded(seconds)} s" if seconds >= 1 else f"{_rounded(seconds * 1e3)} ms"


def _rounded(value: float) -> str:
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


def _table(headings: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows] if rows else []
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _machine() -> str:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())[0]
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{processor}, {psutil.cpu_count()} cores, {memory:.0f} GiB; "
        f"{platform.system()}, Python {platform.python_version()}"
    )
