"""The limit on how deep a JSON or YAML document may be."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

MAX_DEPTH = 32
TOO_DEEP = f"it is nested over the limit of {MAX_DEPTH} levels in depth"


def check_nesting(root: Any, inside: Callable[[Any], Iterable[Any]], most: int) -> None:
    """Raise ``ValueError`` past the limit, or past ``most`` parts, counted wherever they recur."""
    level, left = [root], most
    for _ in range(MAX_DEPTH):
        level = list(islice((part for it in level for part in inside(it)), left + 1))
        if (left := left - len(level)) < 0:
            raise ValueError(f"it expands to over the limit of {most:,} parts")
        if not level:
            return
    raise ValueError(TOO_DEEP)
