"""NOAA region numbers in a user's table. Four-digit ones are completed from their date."""

import re

import numpy as np
import pandas as pd

from flared.domain.region_numbers import REGION_MODULUS, noaa_number
from flared.sources.files.sheet import Sheet

_LARGEST = 99_999
_SPREADSHEET_DIGITS = 15


def region_numbers(sheet: Sheet, name: str, times: "pd.Series[float]") -> "pd.Series[float]":
    """One number a row, perhaps written as AR 1875. Zero or less means none."""
    numbers = sheet.whole_numbers(name, label="(?:NOAA ?)?(?:AR ?)?")
    sheet.check(name, numbers > _LARGEST, "write a region number of four or five digits")
    short = (numbers < REGION_MODULUS) & times.notna()
    whole = map(noaa_number, numbers[short].astype(int), times[short].astype(int))
    numbers[short] = np.array([it or np.nan for it in whole])
    return numbers.where(numbers > 0)


def region_lists(sheet: Sheet, times: "pd.Series[float]") -> "pd.Series[str]":
    """The numbers of ``NOAA_ARS`` and ``NOAA_AR`` together, ascending and space-separated."""
    time = int(np.nan_to_num(times.max()))

    def listed(text: str) -> str:
        found = {noaa_number(int(it), time) or 0 for it in re.findall(r"\d{4,5}", _restored(text))}
        return " ".join(map(str, sorted(found - {0})))

    lists = sheet.each("NOAA_ARS", listed, "")
    if "NOAA_AR" not in sheet:
        return lists
    both = lists + " " + sheet.each("NOAA_AR", listed, "")
    return both.map({it: listed(it) for it in both.unique()}).astype(object)


def _restored(text: str) -> str:
    """A list as it was before a spreadsheet took it for one number. A negative one means none."""
    if re.fullmatch(r"\d{1,3}(?:\W\d{3})+(?:[.,]00?)?", text):
        text = "".join(re.findall(r"^\d+|\d{3}", text))
    if "e+" in text.lower() or re.search(rf"\d{{{_SPREADSHEET_DIGITS}}}0{{5}}", text):
        raise ValueError("a spreadsheet has rounded this list of regions; open the column as text")
    if pair := re.fullmatch(r"(\d{4,5})[.,](\d+)", text):
        # As decimals, the second number has lost its last zeros.
        return f"{pair[1]} {pair[2].ljust(len(pair[1]), '0')}"
    return "" if text.startswith("-") else text
