"""The files that an operator copies and edits."""

from collections.abc import Iterator
from pathlib import Path

from flared.domain.errors import DataError

# pyproject.toml puts each into the wheel. They are named one by one, because in a checkout their
# folders may also hold a user's own plugins and Grafana's password.
SHIPPED = (
    "config.yaml",
    "monitoring/alertmanager",
    "monitoring/compose.yaml",
    "monitoring/grafana",
    "monitoring/prometheus/prometheus.yml",
    "monitoring/prometheus/rules",
    "plugins/_fit.py",
    "plugins/jsonl.py",
    "plugins/logistic",
    "plugins/mcintosh",
    "systemd",
)

_PACKAGE = Path(__file__).parents[1]


def copy_shipped(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that were written, and those that were already there with other contents."""
    written, kept = [], []
    try:
        for name, content in _contents():
            path = folder / name
            if path.exists():
                kept += [path] * (path.read_bytes() != content)
                continue
            for parent in reversed(path.parents):
                # Whatever the umask, since a plugin that everyone can write to is refused.
                parent.mkdir(0o755, exist_ok=True)
            path.touch(0o644, exist_ok=False)
            path.write_bytes(content)
            written.append(path)
    except OSError as error:
        raise DataError(f"cannot write {error.filename or folder}: {error.strerror}") from error
    return written, kept


def _contents() -> Iterator[tuple[Path, bytes]]:
    in_wheel = _PACKAGE / "shipped"
    root = in_wheel if in_wheel.is_dir() else _PACKAGE.parent
    for name in SHIPPED:
        for path in sorted([root / name, *(root / name).rglob("*")]):
            if path.is_file() and path.parent.name != "__pycache__":
                yield path.relative_to(root), path.read_bytes()
