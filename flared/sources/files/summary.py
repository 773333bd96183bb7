"""What an import did, in words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from flared.domain.times import DAY, format_time
from flared.sources.files.contents import Contents
from flared.store.observations import Receipt

# More files than this of one kind are told of together.
_MOST_LISTED = 10


def summary(files: Sequence[Contents], receipts: Mapping[str, Receipt]) -> Iterator[str]:
    alike: dict[tuple[str, ...], list[Contents]] = {}
    for file in files:
        if file.kind:
            alike.setdefault((file.kind, *file.taken.values()), []).append(file)
    for group in alike.values():
        for told in [[it] for it in group] if len(group) <= _MOST_LISTED else [group]:
            yield from _read(told)

    foreign = [it for it in files if it.refusal and not it.is_bad]
    for file in [*(it for it in files if it.is_bad), *foreign[:_MOST_LISTED]]:
        yield f"Skipped {file.path}: {file.refusal}"
    if more := foreign[_MOST_LISTED:]:
        yield f"Skipped {len(more):,} more files that are of no kind that flared imports"

    yield "Stored:"
    for table, receipt in receipts.items():
        refused = f", {receipt.future:,} refused as future-dated" if receipt.future else ""
        yield f"  {table}: {receipt.stored:,} new, {receipt.known:,} known{refused}"


def _read(files: Sequence[Contents]) -> Iterator[str]:
    first, count = files[0], sum(it.file_count for it in files)
    others = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
    yield f"{first.path}{others}: {first.kind}" + (f", {count:,} files" if count > 1 else "")
    # The first table is a file's own: the others give its flares their regions.
    tables = [it for file in files for it in file.records if it.table is file.records[0].table]
    if times := [it.rows["time"] for it in tables if len(it.rows)]:
        since, until = min(it.min() for it in times), max(it.max() for it in times)
        yield f"  {sum(map(len, times)):,} read, from {format_time(since)} to {format_time(until)}"
    if days := sum(it.end - it.start for file in files for it in file.coverage) / DAY:
        yield f"  days with a complete flare list: {days:,.1f}"
    if taken := [f"{name}: {word}" for name, word in first.taken.items() if word]:
        yield f"  {'; '.join(taken)}"
    for note, rows in sum((it.notes for it in files), Counter[str]()).items():
        yield f"  {rows:,} {note}"
