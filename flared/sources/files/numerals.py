"""Numbers as people write them: with a decimal point or comma, and perhaps in thousands."""

from collections.abc import Sequence

import pandas as pd

from flared.sources.files.conventions import DecimalMark

# With one mark before three digits, a number has two readings.
TWO_WAYS = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"

_MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
_SPACES = " \u00a0\u202f'"
_NUMBER = r"(?i)[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,3})?|inf|infinity)"
_TWO_REGIONS = r"\d{4,5},\d{4,5}"


def parse_numbers(words: "pd.Series[str]", decimal: DecimalMark) -> "pd.Series[float]":
    """NaN for what is not a number. Either mark is a decimal one where it cannot part thousands."""
    mark = _MARKS[decimal]
    gap = f"[{'.,'.replace(mark, '')}{_SPACES}]"
    in_thousands = words.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:{gap}\d{{3}})+(?:[{mark}]\d*)?")
    if in_thousands.any():
        words = words.mask(in_thousands, words.str.replace(gap, "", regex=True))
    words = words.str.replace(",", ".").str.replace("\u2212", "-")
    return words.where(words.str.fullmatch(_NUMBER)).astype("float64[pyarrow]").astype("float64")


def decimal_mark(columns: Sequence["pd.Series[str]"]) -> DecimalMark | None:
    """The mark that a table's numbers show it to use, or None if they show both or neither."""
    if not any(len(_with_mark(it, ",")) for it in columns):
        return "point"
    shown = [
        name
        for name, mark in _MARKS.items()
        if any((~_with_mark(it, mark).str.fullmatch(TWO_WAYS)).any() for it in columns)
    ]
    return shown[0] if len(shown) == 1 else None


def _with_mark(words: "pd.Series[str]", mark: str) -> "pd.Series[str]":
    """The numbers whose last mark is this one."""
    marked = words[words.str.contains(mark, regex=False)]
    number = rf"[-+]?\d*(?:[{'.,'.replace(mark, '')}{_SPACES}]\d{{3}})*[{mark}]\d+(?:[eE][-+]?\d+)?"
    return marked[marked.str.fullmatch(number) & ~marked.str.fullmatch(_TWO_REGIONS)]
