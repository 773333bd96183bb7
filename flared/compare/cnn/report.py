"""A comparison of CNNs as files: tables, every score as CSV, and the ROC area by height."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from flared.evaluate.plots import png
from flared.evaluate.report import write_files
from flared.evaluate.tables import Table
from flared.train.cnn.recipe import CnnRecipe
from flared.train.images.trial import SIMULATED_NOTICE, table_cells

_LEVEL = "input.level"


class Entry(NamedTuple):
    """``result`` is why it failed, if it did."""

    recipe: CnnRecipe
    varied: dict[str, Any]
    result: dict[str, Any] | str

    @property
    def model(self) -> str:
        """Its name, with what was varied apart from the height."""
        others = (f"{key}={it}" for key, it in self.varied.items() if key != _LEVEL)
        return " ".join([self.recipe.name, *others])


def write_report(entries: Sequence[Entry], simulated: bool, folder: Path) -> str:
    """Returns the tables."""
    rows = list(_rows(entries))
    text = "\n".join(
        [f"{SIMULATED_NOTICE}.\n"] * simulated + [*map(Table.markdown, _tables(entries))]
    )
    files: dict[str, bytes | None] = dict.fromkeys(["scores.csv", "heights.png"])
    if rows:
        scores = pd.json_normalize(rows).assign(simulated=simulated)
        files["scores.csv"] = scores.to_csv(index=False).encode()
        if scores["level"].nunique() > 1 and "auc.value" in scores:
            files["heights.png"] = _by_height(scores, SIMULATED_NOTICE * simulated)
    write_files({**files, "tables.md": text.encode()}, folder)
    return text


def _rows(entries: Sequence[Entry]) -> Iterator[dict[str, Any]]:
    for entry in entries:
        if isinstance(entry.result, dict):
            wanted = entry.recipe.input
            for period, trial in entry.result["trials"].items():
                yield {
                    "period": period,
                    "model": entry.model,
                    "level": wanted.level,
                    "height_mm": round(wanted.height, 1),
                    **{it: entry.result[it] for it in ("limit", "epoch", "left_out")},
                    **trial,
                }


def _tables(entries: Sequence[Entry]) -> Iterator[Table]:
    periods: dict[str, list[dict[str, Any]]] = {}
    for row in _rows(entries):
        periods.setdefault(row["period"], []).append(
            {
                "Model": row["model"],
                "Level": row["level"],
                "Height (Mm)": row["height_mm"],
                "Clip (G)": f"{row['limit']:g}",
                **table_cells(row),
            }
        )
    for period, cells in periods.items():
        yield Table(f"The {period} period, with 95% intervals by region", pd.DataFrame(cells))
    failures = [
        {"Model": it.model, "Level": it.recipe.input.level, "Reason": it.result}
        for it in entries
        if isinstance(it.result, str)
    ]
    if failures:
        yield Table("Failed", pd.DataFrame(failures))


def _by_height(scores: pd.DataFrame, title: str) -> bytes:
    periods = scores.sort_values("height_mm", kind="stable").groupby("period", sort=False)
    figure = Figure((1 + 5 * len(periods), 4.5), dpi=100, layout="constrained")
    panels = figure.subplots(1, len(periods), squeeze=False, sharey=True)[0]
    for axes, (period, rows) in zip(panels, periods, strict=True):
        for model, own in rows.groupby("model"):
            [line] = axes.plot(own["height_mm"], own["auc.value"], "o-", ms=4, label=model)
            if "auc.low" in own:
                interval = own["auc.low"], own["auc.high"]
                axes.fill_between(own["height_mm"], *interval, color=line.get_color(), alpha=0.12)
        means = rows.groupby("height_mm")[["auc.value", "baseline_auc.value"]].mean()
        if rows["model"].nunique() > 1:
            axes.plot(means["auc.value"], "k-", lw=2.5, label="mean")
        axes.plot(means["baseline_auc.value"], "k--", lw=1, label="flux baseline")
        axes.set(title=f"The {period} period", xlabel="Height (Mm)")
        axes.grid(color="0.9")
    panels[0].set_ylabel("ROC AUC")
    figure.suptitle(title)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return png(figure)
