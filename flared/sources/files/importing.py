"""From files into the store."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from flared.domain.progress import Progress, silent
from flared.domain.tables import FLARES
from flared.sources.files.archive import Contents, archive_files, read_archive_file
from flared.store.observations import ObservationStore, Receipt

_UNCOVERED = "outside every period of flare_coverage.csv; add theirs, or they count as unknown"


@dataclass(frozen=True)
class Imported:
    """What became of one file: a receipt for each table that it fed, and its odd rows."""

    path: Path
    receipts: dict[str, Receipt]
    notes: Counter[str]


def import_archives(
    paths: Iterable[Path], store: ObservationStore, progress: Progress = silent
) -> list[Imported]:
    """Import folders or tables in the archive layout.

    Every file is read before any is written, so a bad one changes nothing. Coverage is written
    last, so an interrupted import never claims a complete flare list; running it again finishes it.
    """
    files = [file for path in paths for file in archive_files(path)]
    advance = progress("Reading", len(files))
    read = []
    for file in files:
        read.append(read_archive_file(file))
        advance(1)
    advance = progress("Storing", sum(len(it.rows) for file in read for it in file.records))
    imported = []
    for contents in sorted(read, key=lambda contents: bool(contents.coverage)):
        receipts = {it.table.name: store.load(it, advance) for it in contents.records}
        if contents.coverage:
            receipts["coverage"] = sum(map(store.load_coverage, contents.coverage), Receipt())
        imported.append(Imported(contents.path, receipts, contents.notes))
    for contents in read:
        if uncovered := _uncovered_flares(contents, store):
            contents.notes[_UNCOVERED] = uncovered
    return imported


def _uncovered_flares(contents: Contents, store: ObservationStore) -> int:
    periods = store.coverage()[["start", "end"]].to_numpy()
    count = 0
    for records in contents.records:
        if records.table is FLARES:
            peaks = records.rows[["peak"]].to_numpy()
            count += int((~((periods[:, 0] <= peaks) & (peaks < periods[:, 1])).any(axis=1)).sum())
    return count
