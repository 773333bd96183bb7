"""What tables of flux and of flares share: the satellite, the unit and the scale."""

import numpy as np
import pandas as pd

from flared.domain.scale import (
    FIRST_TRUE_SCALE_SATELLITE,
    TRUE_SCALE_SINCE,
)
from flared.sources.files.contents import Contents
from flared.sources.files.conventions import Scale
from flared.sources.files.sheet import Sheet

# An X1000.
_IMPOSSIBLE_FLUX = 0.1
# Names that only one source uses: HEK, NCEI's old operational files, and its science catalogue.
_SCALE_BY_HEADING: dict[str, Scale] = {
    "fl_goescls": "swpc_scaled",
    "b_avg": "swpc_scaled",
    "xrsb_irrad": "true",
}


def is_scaled(
    sheet: Sheet, contents: Contents, name: str, times: "pd.Series[float]"
) -> "pd.Series[bool]":
    stated = sheet.choice("scale", {"true": 0, "swpc_scaled": 1})
    in_doubt = stated.isna() & times.notna() & is_old(times, satellites(sheet))
    headings = (it.strip().lower() for it in sheet.headings.values())
    usual = next(filter(None, map(_SCALE_BY_HEADING.get, headings)), None)
    scale = sheet.conventions.scale or usual
    if scale is None:
        remedy = (
            "before 2020 SWPC published 0.7 of the true flux, and the file does not say which "
            "this is. Say --scale swpc_scaled for SWPC's classes and operational fluxes, or "
            "--scale true for NCEI's science data; or add a scale column"
        )
        sheet.check(name, in_doubt, remedy)
    scaled = (stated == 1) | (in_doubt & (scale == "swpc_scaled"))
    scales = ("true", "swpc_scaled")
    contents.taken["flux scale"] = " and ".join(
        scales[int(it)] for it in sorted(scaled[times.notna()].unique())
    )
    return scaled


def is_old(times: "pd.Series[float]", satellite: "pd.Series[float]") -> "pd.Series[bool]":
    return (satellite < FIRST_TRUE_SCALE_SATELLITE) | (
        satellite.isna() & (times < TRUE_SCALE_SINCE)
    )


def satellites(sheet: Sheet) -> "pd.Series[float]":
    return sheet.whole_numbers("satellite", label="G(?:OES)?[- ]?").replace(0, np.nan)


def fluxes(sheet: Sheet, name: str) -> "pd.Series[float]":
    flux = sheet.numbers(name).astype("float64")
    sheet.check(name, flux >= _IMPOSSIBLE_FLUX, "write fluxes in W/m², so that M1 is 1e-5")
    return flux
