"""The scores as tables for people."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flared.config.settings import BUILT_IN_OFFICIAL
from flared.evaluate.evaluation import Evaluation

_TITLES = {
    "disk": "Disk, issued at 22:00 for SWPC's UT days, classes as published",
    "regions": "Numbered regions only, next 24 hours, trained on all earlier data",
    "pairs": "Numbered regions only, next 24 hours, trained on the previous partition",
}
SCORE_NAMES = {
    "bss": "Brier skill",
    "tss": "TSS",
    "hss": "HSS",
    "gs": "GS",
    "f1": "F1",
    "precision": "Precision",
    "far": "False-alarm ratio",
    "auc": "ROC AUC",
}
_COUNTS = ["samples", "events", "flares", "flaring_regions"]


@dataclass(frozen=True)
class Table:
    title: str
    cells: pd.DataFrame

    def markdown(self) -> str:
        header = [str(it).replace("_", " ") for it in self.cells.columns]
        rows = [
            header,
            ["---"] * len(header),
            *self.cells.fillna("").astype(str).to_numpy().tolist(),
        ]
        lines = (f"| {' | '.join(it.replace('|', '/') for it in row)} |" for row in rows)
        return "\n".join([f"### {self.title}", "", *lines, ""])


def summary_tables(evaluation: Evaluation) -> Iterator[Table]:
    """Brier skill, the paired leads, the regions' TSS, live conditions, warnings, verdicts."""
    scores = evaluation.scores
    own, leads = scores[scores["against"] == ""], scores[scores["against"] != ""]
    for test, title in _TITLES.items():
        for score in ["bss"] if test == "disk" else ["bss", "tss"]:
            rows = own[(own["test"] == test) & (own["score"] == score)]
            if len(rows):
                cells = _spread(rows, ["period", "target"], "model", _estimate)
                counts = rows.groupby(["period", "target"], as_index=False)[_COUNTS].max()
                yield Table(f"{title}: {SCORE_NAMES[score]}", cells.merge(counts))
        rows = leads[(leads["test"] == test) & (leads["score"] == "bss")]
        if len(rows):
            cells = _spread(rows, ["period", "target", "model"], "against", _lead)
            yield Table(f"{title}: paired lead in Brier skill", cells)
    rows = own[(own["test"] == "conditions") & (own["score"] == "bss")]
    if len(rows):
        rows = rows.assign(column=rows["target"] + ", " + rows["period"])
        cells = _spread(rows, ["model", "condition"], "column", lambda it: f"{it['value']:.3f}")
        yield Table("In live conditions, issued at 22:00: Brier skill", cells)
    if len(evaluation.warnings):
        yield Table(
            "Forecast warnings", evaluation.warnings.round(2).round({"median_lead_hours": 0})
        )
    yield from _verdicts(leads)


def _verdicts(leads: pd.DataFrame) -> Iterator[Table]:
    """For each other model and test, on how many targets its lead over consensus excludes zero."""
    rows = leads[
        (leads["against"] == BUILT_IN_OFFICIAL)
        & (leads["score"] == "bss")
        & leads["test"].isin(_TITLES)
    ]
    if len(rows):
        beats, trails = rows["low"] > 0, rows["high"] < 0
        counts = rows[["model", "test"]].assign(
            beats=beats, trails=trails, undecided=~(beats | trails)
        )
        yield Table(
            f"Against {BUILT_IN_OFFICIAL}: the number of targets, by paired Brier skill",
            counts.groupby(["model", "test"], as_index=False).sum(),
        )


def detail_tables(evaluation: Evaluation) -> Iterator[Table]:
    """Every score of every model, and every paired difference."""
    scores = evaluation.scores.assign(score=evaluation.scores["score"].map(SCORE_NAMES))
    scores["model"] += np.where(scores["against"] == "", "", " − " + scores["against"])
    for test, title in _TITLES.items():
        if len(rows := scores[scores["test"] == test]):
            index = ["period", "target", "model", "samples"]
            yield Table(title, _spread(rows, index, "score", _estimate))


def _spread(rows: pd.DataFrame, index: list[str], across: str, text: Any) -> pd.DataFrame:
    """A line for each value of ``index`` and a column for each of ``across``, in their order."""
    lines: dict[tuple[Any, ...], dict[str, Any]] = {}
    for row in rows.to_dict("records"):
        key = tuple(row[it] for it in index)
        lines.setdefault(key, dict(zip(index, key, strict=True)))[row[across]] = text(row)
    return pd.DataFrame(lines.values())


def _estimate(row: dict[str, Any], sign: str = "") -> str:
    interval = (
        "" if np.isnan(row["low"]) else f" ({row['low']:{sign}.3f} to {row['high']:{sign}.3f})"
    )
    return f"{row['value']:{sign}.3f}{interval}".replace("-", "−")


def _lead(row: dict[str, Any]) -> str:
    """Says 'beats' only where the paired interval excludes zero."""
    verdict = "beats: " if row["low"] > 0 else "trails: " if row["high"] < 0 else ""
    return verdict + _estimate(row, "+")
