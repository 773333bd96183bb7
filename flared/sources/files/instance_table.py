"""SWAN-SF's instances as one table, for the comparisons that use no store."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from flared.domain.errors import DataError
from flared.sources.files import instances
from flared.sources.files.conventions import Conventions
from flared.sources.files.packing import Member, members
from flared.sources.files.reading import read_files
from flared.sources.files.tables import read_text_table

# The series matters only where records of both can meet.
_ON_THEIR_OWN = Conventions(series="definitive")


def read_instances(paths: Sequence[Path]) -> pd.DataFrame:
    """The records of many of SWAN-SF's own files, whose ``harp`` is a file's place, from 1."""
    tables, done = [], 0
    for run in instances.runs(_instances(paths)):
        table = instances.joined(run, range(done + 1, done + 1 + len(run)))
        done += len(run)
        try:
            tables.append(read_text_table(table, _ON_THEIR_OWN).records[0].rows)
        except ValueError as error:
            # Read one by one, the file with the fault is named.
            read_files([it.path for it in run], _ON_THEIR_OWN)
            raise DataError(f"{table.path}: {error}") from error
    return pd.concat(tables, ignore_index=True)


def _instances(paths: Sequence[Path]) -> Iterator[Member]:
    for path in paths:
        try:
            [member] = members(path)
        except ValueError as error:
            raise DataError(f"{path}: {error}") from error
        if b"\n" not in member.content.strip() or not member.content.startswith(instances.START):
            raise DataError(
                f"{path} is not an instance, or has no rows: "
                "one has tabs between its columns, and Timestamp first"
            )
        yield member
