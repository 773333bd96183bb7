"""How long work reports its progress, without knowing who is watching."""

from collections.abc import Callable

Advance = Callable[[int], None]

# Starts a task, given its description and its total, and returns the function that advances it.
Progress = Callable[[str, int], Advance]


def silent(description: str, total: int) -> Advance:
    return lambda done: None
