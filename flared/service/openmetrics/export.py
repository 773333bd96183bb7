"""Writing the files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from flared.domain.errors import DataError
from flared.domain.times import format_day
from flared.service.openmetrics.rows import BLOCK, replayed_rows, stored_rows
from flared.service.openmetrics.series import History, flux_history, forecast_history, swpc_history
from flared.store.state import State

_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", '"': r"\""})


def export_stored(state: State, first: int, last: int, folder: Path) -> Iterator[int]:
    """Write issued forecasts, flux and SWPC's forecasts. Yields each file's count of samples."""
    for block in range(first // BLOCK * BLOCK, last + 1, BLOCK):
        period = max(first, block), min(last, block + BLOCK - 1)
        histories = [
            *forecast_history(stored_rows(state.forecasts, *period)),
            flux_history(state.observations, *period),
            swpc_history(state.observations, *period),
        ]
        if any(it.points["value"].notna().any() for it in histories):
            yield _write(histories, folder / _name("stored", block))


def export_replayed(path: Path, first: int, last: int, folder: Path) -> Iterator[int]:
    """Likewise for a replay, whose label keeps it apart from what was really issued."""
    for rows in replayed_rows(path, first, last):
        yield _write(
            forecast_history(rows, origin="replay"), folder / _name("replay", _block(rows))
        )


def _block(rows: pa.Table) -> int:
    return int(rows["issued_at"][0].as_py()) // BLOCK * BLOCK


def _name(kind: str, block: int) -> str:
    return f"{kind}-{format_day(block)}.om"


def _write(histories: Iterable[History], path: Path) -> int:
    # prometheus_client formats the labels again for each sample, and holds the whole text.
    count = 0
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="\n") as file:
            for family, points in histories:
                file.write(f"# HELP {family.name} {family.documentation}\n")
                file.write(f"# TYPE {family.name} {family.type}\n")
                for labels, series in _series(points):
                    pairs = zip(series["value"].tolist(), series["time"].tolist(), strict=True)
                    start = f"{family.name}{{{labels}}}"
                    file.writelines(f"{start} {value:.6g} {time}\n" for value, time in pairs)
                    count += len(series)
            # promtool refuses a file without this line, so one that was cut short does no harm.
            file.write("# EOF\n")
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror}") from error
    return count


def _series(points: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    names = [it for it in points.columns if it not in ("time", "value")]
    distinct = points.drop_duplicates([*names, "time"], keep="last").dropna(subset="value")
    for values, series in distinct.groupby(names, dropna=False)[["time", "value"]]:
        texts = ("" if pd.isna(it) else str(it).translate(_ESCAPES) for it in values)
        yield ",".join(f'{name}="{it}"' for name, it in zip(names, texts, strict=True)), series
