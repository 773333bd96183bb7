"""What a row is given, and what it yields."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from flared.config.settings import Device
from flared.plugin.runtime import Runtime

Size = TypeVar("Size")


class SkippedError(Exception):
    """A row lacks something that it needs. The message says what."""


@dataclass(frozen=True)
class Bench:
    device: Device
    threads: int
    quick: bool
    archive_folder: Path

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime(self.device)

    @property
    def archive(self) -> Path:
        if not self.archive_folder.is_dir():
            raise SkippedError("it needs real data; give --archive")
        return self.archive_folder

    def sizes(self, *sizes: Size, quick: Size) -> tuple[Size, ...]:
        return (quick,) if self.quick else sizes


@dataclass(frozen=True)
class Race:
    """The same work, done two ways.

    Attributes:
        check: Given our result and theirs, raises unless they agree.
        target: How many times quicker ours should be, if there is a target.
        once: The work is too long to repeat, so its only run is timed. The row has already warmed
            up whatever compiles or loads.
        their_share: The share of the work that the baseline does. Its time is scaled to the whole.
    """

    work: str
    size: str
    baseline: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    check: Callable[[Any, Any], object]
    target: float | None
    once: bool = False
    their_share: float = 1


@dataclass(frozen=True)
class Figure:
    """Something that a user feels. It should be under its limit, if it has one."""

    what: str
    value: float
    unit: str
    limit: float | None = None


Case = Race | Figure


def close(*, atol: float = 0, rtol: float = 0) -> Callable[[Any, Any], object]:
    return partial(np.testing.assert_allclose, atol=atol, rtol=rtol)
