"""A user's table, in text, in Parquet or from JSON, recognised by its column names."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from flared.sources.files.contents import Contents, ForeignFileError
from flared.sources.files.conventions import Conventions
from flared.sources.files.delimited import first_row_fault, possible_headers, read_cells, text_of
from flared.sources.files.layouts import Layout, layout_of
from flared.sources.files.packing import MAX_BYTES, Member
from flared.sources.files.sheet import Sheet

PARQUET = b"PAR1"
MAX_ROWS = 30_000_000

_TABLE_SUFFIXES = {".csv", ".tsv", ".parquet"}
_NEEDS = (
    "Flux needs time and xrsb; flares need start or peak, and goes_class or peak_flux; "
    "SHARP records need T_REC, HARPNUM and keywords such as USFLUX"
)


def read_text_table(member: Member, conventions: Conventions) -> Contents:
    path, content = member.path, member.content
    faults = []
    for header in possible_headers(content):
        if not (found := layout_of(header.names)):
            continue
        if fault := first_row_fault(content, header):
            faults.append(fault)
            continue
        layout, places = found
        cells = read_cells(content, header, places)
        above = "".join(islice(text_of(content), header.line - 1))
        return _read(path, layout, cells, _at(header.names, places), conventions, above)
    if faults and _is_named_as_a_table(path):
        raise ValueError(faults[0])
    first_line = text_of(content).readline(80).strip()
    finding = f"no line names the columns (it starts {first_line!r})" if content else "it is empty"
    raise _unrecognised(path, faults[0] if faults else finding)


def read_parquet(member: Member, conventions: Conventions) -> Contents:
    try:
        schema = pq.read_schema(pa.BufferReader(member.content))
        if not (found := layout_of(schema.names)):
            raise _unrecognised(member.path, f"its columns are {_listed(schema.names)}")
        headings = _at(schema.names, found[1])
        # Text stays in the file's dictionary: a long value in every row would fill the memory.
        file = pq.ParquetFile(pa.BufferReader(member.content), read_dictionary=schema.names)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if (
            file.metadata.num_rows > MAX_ROWS
            or sum(it.total_byte_size for it in groups) > MAX_BYTES
        ):
            limit = f"{MAX_ROWS:,} rows, or {MAX_BYTES // 10**9} GB unpacked"
            raise ValueError(f"it is over the limit of {limit}; split it")
        table = file.read(sorted(set(headings.values())), use_pandas_metadata=False)
        frame = table.to_pandas(ignore_metadata=True, date_as_object=False)
    except (OSError, pa.ArrowException) as error:
        raise ValueError(f"the Parquet file is damaged or cut short ({error})") from error
    return _read(member.path, found[0], _renamed(frame, headings), headings, conventions)


def read_fields(
    path: Path, data: list[dict[str, Any]] | dict[str, Any], conventions: Conventions
) -> Contents:
    """From JSON: an object for each row, or the values of each column."""
    names = list(data if isinstance(data, dict) else dict.fromkeys(chain.from_iterable(data)))
    if not (found := layout_of(names)):
        raise _unrecognised(path, f"its fields are {_listed(names)}")
    headings = _at(names, found[1])
    frame = pd.DataFrame(data, columns=sorted(set(headings.values())))
    return _read(path, found[0], _renamed(frame, headings), headings, conventions)


def _read(
    path: Path,
    layout: Layout,
    frame: pd.DataFrame,
    headings: Mapping[str, str],
    conventions: Conventions,
    above: str = "",
) -> Contents:
    contents = Contents(path, layout.kind, taken={"time scale": "UTC"})
    layout.read(Sheet(frame, headings, f"{path.name}\n{above}", conventions), contents)
    return contents


def _listed(names: Sequence[str]) -> str:
    return f"{', '.join(names)[:200]!r}"


def _at(names: Sequence[str], places: Mapping[str, int]) -> dict[str, str]:
    return {name: names[place] for name, place in places.items()}


def _renamed(frame: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    chosen = frame[list(headings.values())].set_axis(list(headings), axis="columns")
    return chosen.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def _is_named_as_a_table(path: Path) -> bool:
    return any(it.lower() in _TABLE_SUFFIXES for it in path.suffixes)


def _unrecognised(path: Path, finding: str) -> ValueError:
    """A table that is not understood is never just passed over: it may be the flare list."""
    if _is_named_as_a_table(path):
        return ValueError(f"{finding}. {_NEEDS}")
    return ForeignFileError(f"it is no report or table that flared imports: {finding}")
