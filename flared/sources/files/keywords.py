"""SHARP keywords in text files: as drms writes them, and SWAN-SF's instances."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from flared.domain.errors import DataError
from flared.domain.sharp import KEYWORDS
from flared.sources.files.archive import Contents, read_sharp
from flared.sources.files.columns import Columns

MAX_BYTES = 200 * 10**6

_MAX_HEADER = 20_000
_MAX_PREAMBLE = 50
_WANTED = (
    *("T_REC", "TIMESTAMP", "HARPNUM", "NOAA_AR", "NOAA_ARS", "QUALITY", "SERIES"),
    *("CRVAL1", "CRLN_OBS", "LAT_MIN", "LAT_MAX", *KEYWORDS),
)
_ABSENT = ["", "MISSING", "Invalid KeyLink", "InvalidKeyname"]
# SWAN-SF names an instance's HARP only in the file's name: as id[3648], or as _ar3648_.
_HARP_IN_NAME = r"(?:id\[|id_?|ar)(\d+)[\]_]"
_INSTANCE_COLUMNS = {"TIMESTAMP", "QUALITY", "CRVAL1", "CRLN_OBS", *KEYWORDS}


def read_keyword_file(path: Path) -> Contents:
    """Separated by commas, semicolons or tabs, and perhaps gzipped."""
    contents = Contents(path)
    with _explained(path):
        read_sharp(Columns(_as_jsoc_has_it(_table(path), path)), contents)
    if contents.records[0].rows.empty:
        raise DataError(f"{path} has no row with a time and a HARP number")
    contents.notes = +contents.notes
    return contents


def read_instances(paths: Sequence[Path]) -> pd.DataFrame:
    """The records of many of SWAN-SF's own files, whose ``harp`` is a file's place, from 1.

    Checking them together is many times quicker than one by one, which is left to find a fault.
    """
    tables = []
    for path in paths:
        with _explained(path):
            table = pd.read_csv(path, sep="\t", usecols=lambda it: it.upper() in _INSTANCE_COLUMNS)
            if "Timestamp" not in table or table["Timestamp"].isna().all():
                raise ValueError(
                    "an instance has tabs between its columns, and Timestamp in each row"
                )
        tables.append(table)
    table = pd.concat(tables, ignore_index=True).rename(columns=str.upper)
    table["HARPNUM"] = np.repeat(np.arange(len(tables)) + 1, list(map(len, tables)))
    contents = Contents(paths[0].parent)
    with _explained(contents.path):
        try:
            read_sharp(Columns(_as_jsoc_has_it(table, contents.path)), contents)
        except ValueError:
            for path in paths:
                read_keyword_file(path)
            raise
    return contents.records[0].rows


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror or error}") from error
    except pd.errors.EmptyDataError:
        raise DataError(f"{path} has no rows") from None
    except UnicodeError as error:
        raise DataError(f"{path} is not text in UTF-8; save it as CSV in that") from error
    except (ValueError, EOFError, csv.Error, zlib.error) as error:
        raise DataError(f"{path}: {error}") from error


def _table(path: Path) -> pd.DataFrame:
    """The columns that flared reads, as text, under names in capitals."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(f"it holds over {MAX_BYTES // 10**6} MB; use the archive layout")
    text = io.StringIO(content.decode("utf-8-sig"), newline=None)
    separator, names = _header(text)
    if repeated := [it for it in _WANTED if names.count(it) > 1]:
        raise ValueError(f"there are two {repeated[0]} columns; keep one")
    cells = pd.read_csv(text, sep=separator, header=None, dtype=str, skipinitialspace=True)
    if cells.shape[1] != len(names):
        raise ValueError(f"its rows have {cells.shape[1]} fields, and its header {len(names)}")
    table = pd.DataFrame({it: cells[names.index(it)].str.strip() for it in _WANTED if it in names})
    return table.mask(table.isin(_ABSENT)).dropna(how="all").reset_index(drop=True)


def _header(text: io.StringIO) -> tuple[str, list[str]]:
    """Read on to the line that names the columns: a title or comments may come first."""
    for line in (text.readline(_MAX_HEADER) for _ in range(_MAX_PREAMBLE)):
        for separator in ",;\t":
            fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [it.strip().upper() for it in fields]
            if {"T_REC", "TIMESTAMP"} & set(names) and set(KEYWORDS) & set(names):
                return separator, names
    raise ValueError(
        "no line names the columns: T_REC and HARPNUM, or SWAN-SF's Timestamp, "
        "and SHARP keywords such as USFLUX"
    )


def _as_jsoc_has_it(table: pd.DataFrame, path: Path) -> pd.DataFrame:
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
