"""What a forecast is asked: a flare of some class or stronger, peaking within some window."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

from flared.domain.times import DAY, format_duration, parse_duration

if TYPE_CHECKING:  # The command line parses these values before it needs numpy.
    from flared.domain.arrays import Floats

_EXPONENTS = {"A": -8, "B": -7, "C": -6, "M": -5, "X": -4}


@dataclass(frozen=True, order=True)
class FlareClass:
    """A GOES class, held as its peak 0.1–0.8 nm flux in W/m² on the true scale."""

    flux: float

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read ``M5``, ``m1.43``, or a bare letter, which means its lower bound."""
        match = re.fullmatch(r"([ABCMX])\s*(\d{1,3}(?:\.\d*)?)?", text.strip().upper())
        if not match or float(match[2] or 1) == 0:
            raise ValueError("write a flare class as a letter and a size, such as C1, M5 or X1.5")
        return cls(float(f"{match[2] or 1}e{_EXPONENTS[match[1]]}"))

    @classmethod
    def of_flux(cls, flux: float) -> Self:
        """The class that SWPC would publish for a peak flux: truncated to one decimal."""
        letter, size = cls(flux)._letter_and_size()
        return cls.parse(f"{letter}{max(int(round(size * 10, 4)), 1) / 10}")

    def _letter_and_size(self) -> tuple[str, float]:
        letter = next((it for it in "XMCB" if self.flux >= float(f"1e{_EXPONENTS[it]}")), "A")
        return letter, self.flux / 10.0 ** _EXPONENTS[letter]

    @cached_property
    def _name(self) -> str:
        letter, size = self._letter_and_size()
        return f"{letter}{size:g}"

    def __str__(self) -> str:
        return self._name


@dataclass(frozen=True, order=True)
class Window:
    """Seconds after the issue time: the start is included and the end is not."""

    start: int
    end: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read ``0h-24h``."""
        try:
            start, end = map(parse_duration, re.split("[-–]", text))
        except ValueError:
            raise ValueError("write a window as two durations, such as 0h-24h") from None
        if start >= end:
            raise ValueError("a window must end after it starts, as 0h-24h does")
        return cls(start, end)

    def __str__(self) -> str:
        return f"{format_duration(self.start)}-{format_duration(self.end)}"


@dataclass(frozen=True)
class Targets:
    """Each class in each window, in ascending order: the last two axes of a forecast."""

    classes: tuple[FlareClass, ...]
    windows: tuple[Window, ...]

    @classmethod
    def of(cls, classes: Iterable[FlareClass | str], windows: Iterable[Window | str]) -> Self:
        return cls(
            tuple(sorted({FlareClass.parse(it) if isinstance(it, str) else it for it in classes})),
            tuple(sorted({Window.parse(it) if isinstance(it, str) else it for it in windows})),
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.classes), len(self.windows)

    def pick(self, values: "Floats", wanted: Self) -> "Floats":
        """From values shaped (samples, classes, windows), those for some of the targets."""
        classes = [self.classes.index(it) for it in wanted.classes]
        return values[:, classes][:, :, [self.windows.index(it) for it in wanted.windows]]

    def __or__(self, other: Self) -> Self:
        return self.of(self.classes + other.classes, self.windows + other.windows)


NEXT_DAY = Window(0, DAY)
ALERT_TARGETS = Targets.of(["C1", "M5", "X1"], [NEXT_DAY])

# SWPC issues its forecast at 22:00 for the next three UT days.
SWPC_ISSUE_HOUR = 22
SWPC_TARGETS = Targets.of(["C1", "M1", "X1"], ["2h-26h", "26h-50h", "50h-74h"])
