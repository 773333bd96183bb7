"""Labelled SHARP windows in partitions, and the pairs that are trained and tested on."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import DataError
from flared.domain.targets import NEXT_DAY, FlareClass
from flared.models.pipeline import Input
from flared.train.training import GAP


@dataclass(frozen=True)
class Request:
    """What to read. Each sample is kept with probability ``share``, whatever its label."""

    keywords: Sequence[str]
    steps: int
    flare_class: FlareClass
    start: int
    end: int
    share: float
    seed: int

    @classmethod
    def of(
        cls,
        inputs: Sequence[Input],
        flare_class: FlareClass,
        start: int,
        end: int,
        share: float = 1,
        seed: int = 0,
    ) -> Self:
        """All that any of the inputs holds."""
        keywords = list(dict.fromkeys(keyword for it in inputs for keyword in it.sharp))
        steps = max(it.steps for it in inputs)
        return cls(keywords, steps, flare_class, start, end, share, seed)

    def drawn(self, count: int, partition: int) -> Mask:
        return np.random.default_rng([self.seed, partition]).random(count) < self.share


@dataclass(frozen=True, eq=False)
class Instances:
    """Windows in order of time, each with the next day's strongest flare, or 0."""

    keywords: Sequence[str]
    windows: Floats
    issued_at: Ints
    peak_flux: Floats
    flaring: Mask

    def __len__(self) -> int:
        return len(self.windows)

    def take(self, rows: Mask | Ints | slice) -> Self:
        columns = ("windows", "issued_at", "peak_flux", "flaring")
        return replace(self, **{it: getattr(self, it)[rows] for it in columns})

    def as_read_by(self, wanted: Input) -> Self:
        """The keywords and steps of an input, in the windows that are whole enough for it."""
        channels = [self.keywords.index(it) for it in wanted.sharp]
        windows = self.windows[:, channels, -wanted.steps :]
        return replace(self, keywords=wanted.sharp, windows=windows).take(wanted.is_whole(windows))

    def digest(self, keywords: Sequence[str]) -> list[str]:
        """It depends on no other keyword, so a result survives new recipes beside its own."""
        return [self._digests[it] for it in ("labels", *keywords)]

    @cached_property
    def _digests(self) -> dict[str, str]:
        arrays = dict(zip(self.keywords, self.windows.swapaxes(0, 1), strict=True))
        arrays["labels"] = np.array([self.issued_at, self.peak_flux, self.flaring])
        return {name: hashlib.sha256(it.tobytes()).hexdigest() for name, it in arrays.items()}


@dataclass(frozen=True)
class Pair:
    name: str
    training: Instances
    test: Instances


def paired(partitions: Mapping[int, Instances]) -> list[Pair]:
    """Each partition with the next. Training ends a gap before its test begins."""
    pairs = []
    for earlier, later in pairwise(sorted(number for number, it in partitions.items() if len(it))):
        training, test = partitions[earlier], partitions[later]
        last = test.issued_at[0] - GAP - NEXT_DAY.end
        if count := np.searchsorted(training.issued_at, last, "right"):
            pairs.append(Pair(f"P{earlier}–P{later}", training.take(slice(count)), test))
    if not pairs:
        raise DataError(
            "two partitions with 12-hour SHARP windows are needed, one to train on and a later one "
            "to test on. Give --data an archive or SWAN-SF's folder, or widen --from, --to or "
            "--sample."
        )
    return pairs
