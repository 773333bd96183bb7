"""From paths to what the files hold. Each is recognised by its content."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from flared.domain.errors import DataError
from flared.domain.progress import Progress, silent
from flared.sources.archives.formats import Format, recognise
from flared.sources.files import instances
from flared.sources.files.answers import read_json
from flared.sources.files.contents import Contents, ForeignFileError
from flared.sources.files.conventions import UNSTATED, Conventions
from flared.sources.files.delimited import text_of
from flared.sources.files.packing import Member, files_in, members
from flared.sources.files.sharp import harp_in_name
from flared.sources.files.tables import PARQUET, read_parquet, read_text_table

_JSON_STARTS = ("{", "[{", "[[", "[]")
_IMAGE_STARTS = (b"SIMPLE  =", b"\x89PNG")


def read_files(
    paths: Iterable[Path],
    conventions: Conventions = UNSTATED,
    progress: Progress = silent,
    *,
    skip_bad: bool = False,
) -> list[Contents]:
    """Read files, and all that is in folders and tarballs.

    A file that cannot be read is a ``DataError``, or with ``skip_bad`` an entry with a refusal.
    A file of another kind altogether is such an entry too, unless it was named.
    """
    named = dict.fromkeys(paths)
    files = [file for it in named for file in (files_in(it) if it.is_dir() else [it])]
    advance = progress("Reading", len(files))
    found = []

    def refuse(path: Path, error: Exception) -> None:
        is_foreign = isinstance(error, ForeignFileError)
        if not skip_bad and (path in named or not is_foreign):
            raise DataError(f"{path}: {error}") from error
        found.append(Contents(path, refusal=str(error), is_bad=not is_foreign))

    def unpacked() -> Iterator[Member]:
        for file in files:
            try:
                yield from members(file)
            except ValueError as error:
                refuse(file, error)
            advance(1)

    for run in instances.runs(unpacked()):
        if together := _read_instances(run, conventions):
            found.append(together)
            continue
        for member in run:
            try:
                found.append(read_member(member, conventions))
            except (ValueError, DataError) as error:
                refuse(member.path, error)
    if not any(it.kind for it in found):
        reasons = "".join(f"\n  {it.path}: {it.refusal}" for it in found[:10])
        raise DataError(f"there is nothing to import in {', '.join(map(str, named))}{reasons}")
    return found


def read_member(member: Member, conventions: Conventions) -> Contents:
    """Raises ``ValueError`` or ``DataError``, neither of which names the file."""
    if member.content.startswith(PARQUET):
        return read_parquet(member, conventions)
    if member.content.startswith(_IMAGE_STARTS):
        raise ForeignFileError(
            "it is an image; give it to a model that reads them, as in "
            "`flared predict --model cnn-los`"
        )
    if member.is_workbook:
        raise ForeignFileError("it is a spreadsheet's workbook; save each sheet as CSV")
    start = "".join(text_of(member.content).read(1000).split())
    if start.startswith(_JSON_STARTS):
        return read_json(member, conventions)
    if report := recognise(member.content):
        return _read_reports(member, report)
    if start.startswith("<") and "<forecast>" in start:
        raise ForeignFileError("it is a Flare Scoreboard forecast; flared keeps only SWPC's")
    return read_text_table(member, conventions)


def _read_instances(run: list[Member], conventions: Conventions) -> Contents | None:
    """None if they are not instances, or if one has a fault, which reading it alone will place."""
    if instances.is_instance(run[0]):
        table = instances.joined(run, (harp_in_name(it.path.name) for it in run))
        with suppress(ValueError):
            contents = read_text_table(table, conventions)
            path = table.path if len(run) > 1 else run[0].path
            return replace(contents, path=path, kind=instances.KIND, file_count=len(run))
    return None


def _read_reports(member: Member, kind: Format) -> Contents:
    contents = Contents(member.path, kind.name, taken={"time scale": "UTC"})
    reports = kind.reports(member.content)
    for report in reports:
        contents.records += report.records
        contents.notes += report.notes
        contents.coverage += [report.coverage] if report.coverage else []
        contents.note(bool(report.flaw), f"not taken as complete, as {report.flaw}")
    if scales := sorted({it.scale for it in reports if it.scale}):
        contents.taken["flux scale"] = " and ".join(scales)
    return contents
