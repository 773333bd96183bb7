"""A table as plain arrays.

Any step on a data frame costs a good part of a millisecond, however few its rows, and a live cycle
takes hundreds of steps on a few dozen rows. So frames are kept for what plugins see.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from flared.domain.arrays import Ints, Mask


class Columns(dict[str, np.ndarray]):
    @classmethod
    def of(cls, frame: pd.DataFrame, *names: str) -> Self:
        """The named columns, or all."""
        return cls({name: frame[name].to_numpy() for name in names or frame.columns.tolist()})

    @classmethod
    def joined(cls, parts: Iterable[Mapping[str, np.ndarray]], *names: str) -> Self:
        """The named columns of one part after another."""
        parts = list(parts)
        return cls({name: np.concatenate([it[name] for it in parts]) for name in names})

    @property
    def size(self) -> int:
        return len(next(iter(self.values())))

    def rows(self, rows: Ints | Mask) -> "Columns":
        return Columns({name: column[rows] for name, column in self.items()})

    def assign(self, **columns: np.ndarray) -> "Columns":
        return Columns(self, **columns)

    def records(self) -> Iterator[dict[str, Any]]:
        """Each row, in Python's own types."""
        for row in zip(*(it.tolist() for it in self.values()), strict=True):
            yield dict(zip(self, row, strict=True))

    def frame(self) -> pd.DataFrame:
        # The usual constructor takes ten times as long, and searches objects for text to convert.
        blocks = [(it[None], np.array([place])) for place, it in enumerate(self.values())]
        return create_dataframe_from_blocks(blocks, pd.RangeIndex(self.size), _header(*self).view())


@lru_cache(maxsize=64)
def _header(*names: str) -> pd.Index:
    return pd.Index(names)
