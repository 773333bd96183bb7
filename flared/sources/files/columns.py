"""Typed columns of a user's table. A value that cannot be read is an error that names it."""

import io
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from flared.domain.region_numbers import REGION_MODULUS, noaa_number
from flared.domain.targets import FlareClass

_JSOC_TIME = r"^(\d{4})\.(\d\d)\.(\d\d)_([\d:.]+)(?:_TAI)?$"
_EPOCH = pd.Timestamp(0, tz="UTC")


class Columns:
    """Column names are matched without regard to case. Methods raise ``ValueError``."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame.rename(columns=lambda name: str(name).strip().lower())

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.suffix == ".parquet":
            frame = pd.read_parquet(path)
            return cls(frame.reset_index(drop=not any(frame.index.names)))
        text = path.read_text("utf-8-sig").lstrip("\n")
        separator = max(",;\t", key=text.partition("\n")[0].count)
        frame = pd.read_csv(
            io.StringIO(text), sep=separator, dtype=str, skipinitialspace=True, index_col=False
        )
        cells = frame.apply(lambda column: column.str.strip())
        return cls(cells.dropna(how="all").reset_index(drop=True))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._frame

    def times(self, name: str, *, required: bool = True) -> "pd.Series[float]":
        """Unix seconds. A time without a zone is UTC."""
        column = self._column(name, required)
        if column.isna().all():
            return pd.Series(np.nan, column.index)
        if pd.api.types.is_numeric_dtype(column):
            raise ValueError(f"{name} holds plain numbers; store timestamps or ISO 8601 text")
        if not pd.api.types.is_datetime64_any_dtype(column):
            column = column.astype("str").str.replace(_JSOC_TIME, r"\1-\2-\3T\4", regex=True)
        times = pd.to_datetime(column, utc=True, errors="coerce", format="ISO8601")
        self._check(name, column, times >= _EPOCH, "write times from 1970 on, in ISO 8601")
        return (times - _EPOCH).dt.total_seconds() // 1

    def numbers(self, name: str, *, required: bool = True) -> "pd.Series[float]":
        column = self._column(name, required)
        if not pd.api.types.is_numeric_dtype(column):
            column = column.where(column != "MISSING")
        numbers = pd.to_numeric(column, errors="coerce")
        self._check(name, column, numbers.notna(), "write a number, with a decimal point")
        return numbers if numbers.dtype == np.float32 else numbers.astype(np.float64)

    def text(self, name: str) -> "pd.Series[str]":
        return self._each(name, lambda value: str(value).strip(), "").astype(str)

    def choice(
        self, name: str, meanings: Mapping[str, float], default: str | None = None
    ) -> "pd.Series[float]":
        def meaning(value: object) -> float:
            if (word := str(value).strip().lower()) not in meanings:
                raise ValueError(f"write {' or '.join(meanings)}")
            return meanings[word]

        chosen = self._each(name, meaning, meanings[default] if default else np.nan)
        if chosen.isna().any():
            raise ValueError(f"every row needs a {name}: {' or '.join(meanings)}")
        return chosen.astype(float)

    def class_fluxes(self, name: str) -> "pd.Series[float]":
        return self._each(name, lambda it: FlareClass.parse(it).flux if it else np.nan, np.nan)

    def bit_fields(self, name: str) -> "pd.Series[float]":
        """Unsigned 32-bit values, from hexadecimal text or from numbers of either sign."""

        def parse(value: Any) -> int:
            return int(value.removesuffix(".0"), 0) if isinstance(value, str) else int(value)

        return self._each(name, lambda it: parse(it) % 2**32, np.nan)

    def region_numbers(
        self, name: str, times: "pd.Series[float]", *, required: bool = True
    ) -> "pd.Series[float]":
        """Whole NOAA numbers. A four-digit one is completed from its date, and 0 is none."""
        numbers = self.numbers(name, required=required).astype(float)
        short = (numbers < REGION_MODULUS) & times.notna()
        whole = map(noaa_number, numbers[short].astype(int), times[short].astype(int))
        numbers[short] = np.array([it or np.nan for it in whole])
        return numbers.where(numbers > 0)

    def region_lists(self, name: str, time: int) -> "pd.Series[str]":
        """Space-separated whole NOAA numbers, in ascending order, for a table of about ``time``."""

        def numbers(value: object) -> str:
            found = {noaa_number(int(it), time) or 0 for it in re.findall(r"\d{4,5}", str(value))}
            return " ".join(map(str, sorted(found - {0})))

        return self._each(name, numbers, "")

    def _column(self, name: str, required: bool) -> "pd.Series[Any]":
        if name in self:
            return self._frame[name.lower()]
        if required:
            raise ValueError(f"there is no {name} column, only {', '.join(self._frame.columns)}")
        return pd.Series(np.nan, self._frame.index)

    def _each(self, name: str, parse: Callable[[Any], Any], missing: Any) -> "pd.Series[Any]":
        """Parse each distinct value of an optional column once."""
        codes, distinct = pd.factorize(self._column(name, required=False))
        parsed = []
        for code, value in enumerate(distinct):
            try:
                parsed.append(parse(value))
            except ValueError as error:
                row = int(np.argmax(codes == code)) + 1
                raise ValueError(f"{name} in row {row} is {value!r}: {error}") from None
        dtype = object if isinstance(missing, str) else float
        return pd.Series(np.array([*parsed, missing], dtype)[codes], self._frame.index, dtype)

    @staticmethod
    def _check(name: str, column: "pd.Series[Any]", valid: "pd.Series[bool]", remedy: str) -> None:
        if (wrong := np.flatnonzero(column.notna() & ~valid)).size:
            value = str(column.iloc[wrong[0]])
            raise ValueError(f"{name} in row {wrong[0] + 1} is {value!r}: {remedy}")
