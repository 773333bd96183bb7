"""SHARP keywords in text files: as drms writes them, and SWAN-SF's instances."""

import csv
import re
import zlib
from pathlib import Path

import pandas as pd

from flared.domain.errors import DataError
from flared.domain.sharp import KEYWORDS
from flared.sources.files.archive import Contents, read_sharp
from flared.sources.files.columns import Columns

MAX_BYTES = 500 * 10**6

_ABSENT = ["MISSING", "Invalid KeyLink", "InvalidKeyname"]
# SWAN-SF names an instance's HARP only in the file's name: as id[3648], or as _ar3648_.
_HARP_IN_NAME = r"(?:id\[|id_?|ar)(\d+)[\]_]"


def read_keyword_file(path: Path) -> Contents:
    """Separated by commas, semicolons or tabs, and perhaps compressed."""
    contents = Contents(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 10**6} MB; use the archive layout")
        read_sharp(Columns(_as_jsoc_has_it(_table(path), path)), contents)
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise DataError(f"{path} is not text in UTF-8; save it as CSV in that") from error
    except (ValueError, EOFError, csv.Error, zlib.error) as error:
        raise DataError(f"{path}: {error}") from error
    if contents.records[0].rows.empty:
        raise DataError(f"{path} has no row with a time and a HARP number")
    contents.notes = +contents.notes
    return contents


def _table(path: Path) -> pd.DataFrame:
    # The header is read as a row, since pandas would quietly rename a repeated name.
    cells = pd.read_csv(
        path,
        sep=None,
        engine="python",
        encoding="utf-8-sig",
        dtype=str,
        header=None,
        skipinitialspace=True,
    )
    cells = cells.apply(lambda column: column.str.strip()).replace(["", *_ABSENT], None)
    cells = cells.dropna(how="all")
    if cells.empty:
        raise ValueError("it is empty")
    names = cells.iloc[0].fillna("").str.upper().tolist()
    if repeated := [it for it in (*KEYWORDS, "T_REC", "HARPNUM") if names.count(it) > 1]:
        raise ValueError(f"there are two {repeated[0]} columns; keep one")
    table = cells.iloc[1:].set_axis(names, axis="columns").reset_index(drop=True)
    return table.loc[:, ~table.columns.duplicated()]


def _as_jsoc_has_it(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    if not any(it in table for it in KEYWORDS) or not ("T_REC" in table or "TIMESTAMP" in table):
        raise ValueError(
            "its first line must name the columns: T_REC and HARPNUM, or SWAN-SF's Timestamp, "
            "and SHARP keywords such as USFLUX"
        )
    if "T_REC" not in table:
        table = table.rename(columns={"TIMESTAMP": "T_REC"})
        if "HARPNUM" not in table:
            found = re.search(_HARP_IN_NAME, path.name)
            if not found:
                raise ValueError("add a HARPNUM column, or put the number in the name: id[3648]")
            table = table.assign(HARPNUM=found[1])
    if "NOAA_ARS" not in table and "NOAA_AR" in table:
        table = table.rename(columns={"NOAA_AR": "NOAA_ARS"})
    if "LAT_FWT" not in table and {"LAT_MIN", "LAT_MAX"} <= set(table):
        bounds = Columns(table)
        table = table.assign(LAT_FWT=(bounds.numbers("LAT_MIN") + bounds.numbers("LAT_MAX")) / 2)
    return table
