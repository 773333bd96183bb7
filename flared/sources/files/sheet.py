"""Typed columns of a user's table. A value that cannot be read is an error that names it."""

import reprlib
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from flared.domain.arrays import Ints
from flared.domain.times import DAY
from flared.sources.files import dates, numerals
from flared.sources.files.conventions import Conventions, DateOrder

_ABSENT_WORDS = ("MISSING", "NaN", "NaT", "NA", "N/A", "#N/A", "<NA>", "None", "Null", "Unk")
_ABSENT = [
    *("", "-", "--", "////", "Invalid KeyLink", "InvalidKeyname"),
    *(spelt for it in _ABSENT_WORDS for spelt in (it, it.lower(), it.upper())),
]
_LARGEST_WHOLE = 2**31


class Sheet:
    """An absent column reads as missing values. Methods raise ``ValueError``.

    Attributes:
        frame: Its index counts what its name says: rows or lines.
        headings: What the file calls each column.
        title: The file's name, and the lines above its header.
    """

    def __init__(
        self, frame: pd.DataFrame, headings: Mapping[str, str], title: str, conventions: Conventions
    ) -> None:
        self.frame = frame.astype({it: "str" for it in frame if frame[it].dtype == object})
        self.headings = headings
        self.title = title
        self.conventions = conventions
        self._distinct: dict[str, tuple[Ints, pd.Series[str]]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.frame

    def times(self, name: str) -> "pd.Series[float]":
        """Unix seconds. A time is UTC unless it has an offset or is marked as TAI."""
        if name in self and is_datetime64_any_dtype(self.frame[name]):
            seconds = _seconds(pd.to_datetime(self.frame[name], utc=True, cache=False))
        elif self.has_no_dates(name):
            seconds = self.times("date") + self._parsed_times(name, dates.on_first_day)
        else:
            seconds = self._parsed_times(name)
            if (in_tai := self.matches(name, r"(?i).*TAI")).any():
                seconds = dates.from_tai(seconds, in_tai)
        self.check(name, seconds < 0, "use times from 1970 on")
        return seconds

    def has_no_dates(self, name: str) -> bool:
        """Whether a column holds times of day, which count from the ``date`` column."""
        if name == "date" or "date" not in self:
            return False
        return dates.are_clocks(self._words(name)[1].dropna())

    def has_only_days(self, name: str, times: "pd.Series[float]") -> bool:
        """Whether none of a column's ``times`` has a time of day."""
        # A lone midnight that is written out may be a real time.
        is_meant = times.nunique() == 1 and self.matches(name, r".*\d:\d\d.*").any()
        return not (times % DAY > 0).any() and not is_meant

    def numbers(self, name: str) -> "pd.Series[float]":
        if self._is_text(name) and not self._decimal_marks:
            remedy = "say which mark is the decimal one, with --decimal point or --decimal comma"
            self.check(name, self.matches(name, numerals.TWO_WAYS), remedy)
        return self._numbers(name)

    def whole_numbers(self, name: str, label: str = "") -> "pd.Series[float]":
        """``label`` is a pattern for words that may stand before the number, as in AR 1875."""
        numbers = self._numbers(name, label).astype("float64")
        self.check(
            name, (numbers % 1 > 0) | (numbers.abs() > _LARGEST_WHOLE), "write a whole number"
        )
        return numbers

    def text(self, name: str) -> "pd.Series[str]":
        return self.each(name, str, "")

    def choice(self, name: str, meanings: Mapping[str, float]) -> "pd.Series[float]":
        def meaning(word: str) -> float:
            if word.lower() not in meanings:
                raise ValueError(f"write {' or '.join(meanings)}")
            return meanings[word.lower()]

        return self.each(name, meaning, np.nan)

    def each(self, name: str, parse: Callable[[str], Any], missing: Any) -> "pd.Series[Any]":
        """Parse each distinct value once. A ``ValueError`` from ``parse`` is the remedy."""
        codes, words = self._words(name)
        parsed = np.full(len(words), missing, object if isinstance(missing, str) else float)
        for code in np.flatnonzero(words.notna()):
            try:
                parsed[code] = parse(words.array[code])
            except ValueError as error:
                self.check(name, codes == code, str(error))
        return pd.Series(parsed[codes], self.frame.index, parsed.dtype)

    def matches(self, name: str, pattern: str) -> "pd.Series[bool]":
        if not self._is_text(name):
            return pd.Series(False, self.frame.index)
        codes, words = self._words(name)
        return pd.Series(words.str.fullmatch(pattern).to_numpy()[codes], self.frame.index)

    def check(self, name: str, wrong: ArrayLike, remedy: str) -> None:
        """Refuse the first row that is ``wrong``."""
        if (rows := np.flatnonzero(wrong)).size:
            value = self.frame[name].iloc[rows[0]] if name in self else None
            shown = "empty" if pd.isna(value) or value == "" else _SHORT.repr(str(value))
            place = f"{self.frame.index.name} {self.frame.index[rows[0]]}"
            raise ValueError(f"{self.headings.get(name) or name} in {place} is {shown}: {remedy}")

    def _numbers(self, name: str, label: str = "") -> "pd.Series[float]":
        def parse(words: "pd.Series[str]") -> "pd.Series[float]":
            bare = words.str.replace(f"(?i)^(?:{label})", "", regex=True) if label else words
            return numerals.parse_numbers(bare, self._decimal_marks or ".")

        if name not in self:
            return pd.Series(np.nan, self.frame.index)
        if self._is_text(name):
            numbers = self._parsed(name, parse, "write a number")
        else:
            self.check(name, not is_numeric_dtype(self.frame[name]), "write a number")
            numbers = self.frame[name]
        numbers = numbers if numbers.dtype == np.float32 else numbers.astype("float64")
        return numbers.mask(np.isinf(numbers))

    def _parsed_times(
        self, name: str, rewrite: Callable[["pd.Series[str]"], "pd.Series[str]"] = lambda it: it
    ) -> "pd.Series[float]":
        def parse(words: "pd.Series[str]") -> "pd.Series[float]":
            return _seconds(dates.parse_times(rewrite(words), self._date_order))

        return self._parsed(name, parse, "write a date and time, as 2013-10-28T02:03Z")

    def _parsed(
        self, name: str, parse: Callable[["pd.Series[str]"], "pd.Series[float]"], remedy: str
    ) -> "pd.Series[float]":
        codes, words = self._words(name)
        values = parse(words).to_numpy() if words.notna().any() else np.full(len(words), np.nan)
        self.check(name, (words.notna().to_numpy() & np.isnan(values))[codes], remedy)
        return pd.Series(values[codes], self.frame.index)

    def _words(self, name: str) -> tuple[Ints, "pd.Series[str]"]:
        """A column's distinct values as text, and for each row the place of its own."""
        if name not in self:
            return np.zeros(len(self.frame), np.int64), pd.Series([np.nan], dtype="str")
        if name not in self._distinct:
            codes, distinct = pd.factorize(self.frame[name], use_na_sentinel=False)
            words = pd.Series(distinct).astype("str").str.strip()
            self._distinct[name] = codes, words.mask(words.isin(_ABSENT))
        return self._distinct[name]

    def _is_text(self, name: str) -> bool:
        return name in self and self.frame[name].dtype in ("str", "string", "category")

    @cached_property
    def _texts(self) -> dict[str, "pd.Series[str]"]:
        return {it: self._words(it)[1] for it in self.frame.columns if self._is_text(it)}

    @cached_property
    def _decimal_marks(self) -> str:
        if self.conventions.decimal:
            return numerals.MARKS[self.conventions.decimal]
        return numerals.shown_decimal_marks(list(self._texts.values()))

    @cached_property
    def _date_order(self) -> DateOrder:
        if self.conventions.dates:
            return self.conventions.dates
        found = {name: it[it.str.match(dates.UNORDERED)] for name, it in self._texts.items()}
        days = {it for words in found.values() for it in words.str.extract(dates.UNORDERED)[0]}
        orders = dates.possible_orders(days)
        if len(orders) > 1:
            options = " or ".join(f"--dates {it}" for it in orders)
            for name in found:
                remedy = f"no date in the file shows the order of day and month; say {options}"
                self.check(name, self.matches(name, dates.UNORDERED), remedy)
        return orders[0]


_SHORT = reprlib.Repr()
_SHORT.maxstring = 60


def _seconds(times: "pd.Series[pd.Timestamp]") -> "pd.Series[float]":
    return (times.dt.as_unit("s") - dates.EPOCH).dt.total_seconds()
