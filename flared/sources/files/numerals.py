"""Numbers as people write them: with a decimal point or comma, and perhaps in thousands."""

import re
from collections.abc import Sequence

import pandas as pd

MARKS = {"point": ".", "comma": ","}
# With one mark before three digits, a number has two readings.
TWO_WAYS = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"

_SPACES = " \u00a0\u202f'"
_IN_THOUSANDS = rf"[-+]?[1-9][0-9]{{0,2}}(?:[.,{_SPACES}][0-9]{{3}})+(?:[.,][0-9]*)?"
_NUMBER = r"(?i)[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,3})?|inf|infinity)"
_TWO_REGIONS = r"\d{4,5},\d{4,5}"


def parse_numbers(words: "pd.Series[str]", decimal_marks: str) -> "pd.Series[float]":
    """NaN for what is not a number. The marks matter only to one that reads ``TWO_WAYS``."""
    grouped = words[words.str.fullmatch(_IN_THOUSANDS)]
    grouped = grouped[~grouped.str.fullmatch(f"[-+]?[0-9]+[{decimal_marks}][0-9]+")]
    if len(grouped):
        words = grouped.map(_ungrouped).reindex(words.index).fillna(words)
    words = words.str.replace(",", ".").str.replace("\u2212", "-")
    return words.where(words.str.fullmatch(_NUMBER)).astype("float64[pyarrow]").astype("float64")


def shown_decimal_marks(columns: Sequence["pd.Series[str]"]) -> str:
    """The marks that a table's numbers show to be decimal. Without a comma, that is the point."""
    if not any(len(_with_mark(it, ",")) for it in columns):
        return "."
    return "".join(
        mark
        for mark in MARKS.values()
        if any((~_with_mark(it, mark).str.fullmatch(TWO_WAYS)).any() for it in columns)
    )


def _ungrouped(number: str) -> str:
    """Without its first mark, which must part thousands wherever it stands."""
    gap = number.lstrip("+-0123456789")[0]
    is_regular = not re.search(rf"[{gap}](?![0-9]{{3}}\b)", number)
    return number.replace(gap, "") if is_regular else ""


def _with_mark(words: "pd.Series[str]", mark: str) -> "pd.Series[str]":
    """The numbers whose last mark is this one, and the only one of its kind."""
    marked = words[words.str.contains(mark, regex=False)]
    gap = f"[{'.,'.replace(mark, '')}{_SPACES}]"
    number = rf"[-+]?\d*(?:{gap}\d{{3}})*[{mark}]\d+(?:[eE][-+]?\d+)?"
    return marked[marked.str.fullmatch(number) & ~marked.str.fullmatch(_TWO_REGIONS)]
