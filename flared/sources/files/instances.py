"""SWAN-SF's instances. A partition has 70,000 small files, so they are read in runs."""

from collections.abc import Iterable, Iterator, Sequence

from flared.sources.files.packing import Member
from flared.sources.files.sharp import harp_in_name

KIND = "SWAN-SF instances"

START = b"Timestamp\t"
_LONGEST_RUN = 500


def is_instance(member: Member) -> bool:
    return member.content.startswith(START) and harp_in_name(member.path.name) is not None


def runs(members: Iterable[Member]) -> Iterator[list[Member]]:
    """Instances that follow each other and have the same columns together, and all else alone."""
    run: list[Member] = []
    for member in members:
        if run and not (is_instance(member) and member.content.startswith(_header(run[0]))):
            yield run
            run = []
        run.append(member)
        if not is_instance(member) or len(run) == _LONGEST_RUN:
            yield run
            run = []
    if run:
        yield run


def joined(run: Sequence[Member], harps: Iterable[object]) -> Member:
    """One table with a HARPNUM column, which goes by the name of the instances' folder."""
    lines = [b"HARPNUM\t" + _header(run[0]).rstrip(b"\r\n")]
    for member, harp in zip(run, harps, strict=True):
        prefix = f"{harp}\t".encode()
        lines += [prefix + it for it in member.content.splitlines()[1:] if it.strip()]
    return Member(run[0].path.parent, b"\n".join(lines))


def _header(member: Member) -> bytes:
    return member.content[: member.content.find(b"\n") + 1] or member.content
