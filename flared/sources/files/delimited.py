"""Tables in text, separated by commas, semicolons, tabs or spaces."""

import csv
import io
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import pandas as pd

MAX_LINES_ABOVE_HEADER = 500

_MAX_CHARACTERS_TO_HEADER = 2**18
_SEPARATORS = ",;\t "
_ROWS_AT_ONCE = 2_000


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]


def text_of(content: bytes) -> io.TextIOWrapper:
    """No value that flared reads needs more than ASCII, so a wrong byte is only replaced."""
    return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content), "replace", "")


def possible_headers(content: bytes) -> Iterator[Header]:
    """Each of the first lines, split in each way. Comments come last: numpy's header is one."""
    start = io.StringIO(text_of(content).read(_MAX_CHARACTERS_TO_HEADER), newline="")
    lines = enumerate(islice(start, MAX_LINES_ABOVE_HEADER + 1), start=1)
    for number, line in sorted(lines, key=lambda it: it[1].startswith("#")):
        for separator in filter(line.__contains__, _SEPARATORS):
            with suppress(csv.Error):
                fields = csv.reader([line.lstrip("#")], delimiter=separator, skipinitialspace=True)
                yield Header(number, separator, next(fields))


def first_row_fault(content: bytes, header: Header) -> str | None:
    """Why the line after a header is no row of it. A sentence can look like a header."""
    try:
        next(_rows(content, header), None)
    except ValueError as error:
        return str(error)
    return None


def read_cells(content: bytes, header: Header, places: Mapping[str, int]) -> pd.DataFrame:
    """The text of some columns, indexed by line."""
    rows = _rows(content, header)
    parts = [pd.DataFrame(columns=list(places), index=range(0), dtype="str")]
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        lines, cells = zip(*some, strict=True)
        columns = list(zip(*cells, strict=False))
        wanted = {name: columns[place] for name, place in places.items()}
        parts.append(pd.DataFrame(wanted, list(lines), dtype="str"))
    return pd.concat(parts).rename_axis("line")


def _rows(content: bytes, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Less empty rows, comments, and the header again, as it stands in files joined end to end."""
    lines = islice(text_of(content), header.line, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    width = max(place for place, name in enumerate(header.names, start=1) if name.strip())
    try:
        for row in reader:
            if (
                not any(map(str.strip, row))
                or row[0].startswith(("#", "```"))
                or row == header.names
            ):
                continue
            line = header.line + reader.line_num
            if len(row) < width:
                raise ValueError(
                    f"line {line} has {len(row)} of the header's {width} fields; "
                    "it is cut short, or is no row of the table"
                )
            if any(map(str.strip, row[len(header.names) :])):
                raise ValueError(
                    f"line {line} has {len(row)} fields, and the header {width}; "
                    "put quotes around a value that holds the separator"
                )
            yield line, row
    except csv.Error as error:
        raise ValueError(f"line {header.line + reader.line_num} is not CSV: {error}") from None
