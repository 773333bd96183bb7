"""The flux plot. Places are percentages from its top left corner, so it fits any width."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats, Ints
from flared.domain.targets import FlareClass
from flared.domain.times import DAY, HOUR, MINUTE

SPAN = 3 * DAY
MINUTES = SPAN // MINUTE
HEIGHT = 1000

_DECADES = {-8: "A", -7: "B", -6: "C", -5: "M", -4: "X", -3: "X10"}
# Some archives have one sample in five minutes, which is about a pixel.
_MAX_STEP_MINUTES = 5
_SHADED_GAP_MINUTES = 15
_MAX_PEAKS = 4
_PEAK_SPACING = 9 * HOUR


@dataclass(frozen=True)
class FluxPlot:
    """The last three days.

    Attributes:
        line: An SVG path in a box of ``MINUTES`` by ``HEIGHT``, broken at every gap.
        classes: The height of each class's lower bound.
        ticks: The place of every sixth hour, by its time.
        gaps: The start and the width of each long gap.
        peaks: The strongest listed flares, strongest first, each with its place.
    """

    line: str
    classes: dict[str, float]
    ticks: dict[int, float]
    gaps: list[tuple[float, float]]
    peaks: list[tuple[FlareClass, float, float]]


def plot_flux(minutes: pd.DataFrame, flares: pd.DataFrame, now: int) -> FluxPlot | None:
    """From one measurement a minute, in order, and the flares of the same period."""
    if minutes.empty:
        return None
    start = now - SPAN
    x = (minutes["time"].to_numpy() - start) // MINUTE
    logs = np.log10(minutes["long"].to_numpy())
    peaks = list(_strongest(flares))
    highest = max([logs.max(), *(math.log10(flux) for _, flux in peaks)])
    bottom, top = -7 if logs.min() >= -7 else -8, float(np.clip(highest + 0.5, -3.5, -2))

    def across(time: int) -> float:
        return 100 * (time - start) / SPAN

    def down(log: Floats | float) -> Floats:
        return 100 * np.clip((top - log) / (top - bottom), 0, 1)

    return FluxPlot(
        line=_broken_line(x, np.rint(down(logs) * HEIGHT / 100).astype(np.int64)),
        classes={name: float(down(it)) for it, name in _DECADES.items() if bottom <= it < top},
        ticks={it: across(it) for it in range(start + -start % (6 * HOUR), now, 6 * HOUR)},
        gaps=_long_gaps(x),
        peaks=[
            (FlareClass.of_flux(flux), across(time), float(down(math.log10(flux))))
            for time, flux in peaks
        ],
    )


def _broken_line(x: Ints, y: Ints) -> str:
    steps = np.diff([x, y], prepend=-MINUTES).T
    starts = np.flatnonzero(steps[:, 0] > _MAX_STEP_MINUTES)
    # A line of no length lets a lone minute show as a dot.
    return "".join(
        f"M{x[first]},{y[first]}l0,0" + " %d,%d" * (len(run) - 1) % tuple(run[1:].ravel().tolist())
        for first, run in zip(starts, np.split(steps, starts)[1:], strict=True)
    )


def _long_gaps(x: Ints) -> list[tuple[float, float]]:
    edges = np.concatenate([[0], x, [MINUTES]])
    widths = np.diff(edges)
    return [
        (100 * edges[it] / MINUTES, 100 * widths[it] / MINUTES)
        for it in np.flatnonzero(widths > _SHADED_GAP_MINUTES)
    ]


def _strongest(flares: pd.DataFrame) -> Iterator[tuple[int, float]]:
    """Far enough apart for their labels to fit on a phone."""
    chosen: list[int] = []
    sizes = zip(flares["flux"].tolist(), flares["peak"].tolist(), strict=True)
    for flux, peak in sorted((it for it in sizes if it[0] >= 1e-6), reverse=True):
        if len(chosen) < _MAX_PEAKS and all(abs(peak - it) >= _PEAK_SPACING for it in chosen):
            chosen.append(peak)
            yield peak, flux
