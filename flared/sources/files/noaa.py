"""NOAA region numbers in a user's table. Four-digit ones are completed from their date."""

import re

import numpy as np
import pandas as pd

from flared.domain.region_numbers import REGION_MODULUS, noaa_number
from flared.sources.files.sheet import Sheet

_LARGEST = 99_999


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
        # A spreadsheet may have put a mark between the thousands of a lone number.
        text = re.sub(r"^(\d\d?)\W(\d{3})(?:[.,]0+)?$", r"\1\2", text)
        found = {noaa_number(int(it), time) or 0 for it in re.findall(r"\d{4,5}", text)}
        return " ".join(map(str, sorted(found - {0})))

    lists = sheet.each("NOAA_ARS", listed, "")
    if "NOAA_AR" not in sheet:
        return lists
    both = lists + " " + sheet.each("NOAA_AR", listed, "")
    return both.map({it: listed(it) for it in both.unique()}).astype(object)
