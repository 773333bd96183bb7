"""A comparison as files: the paper's tables and plots, and every score as CSV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from flared.compare.comparison import Comparison
from flared.evaluate.plots import png
from flared.evaluate.report import write_files
from flared.evaluate.tables import SCORE_NAMES, Table

TITLES = {"accuracy": "Accuracy", "tpr": "TPR", "tnr": "TNR", **SCORE_NAMES}

_SHOWN = ["accuracy", "tss", "hss", "f1", "gs", "auc"]
_TOP = 5


def number(value: float) -> str:
    """Blank if it is undefined."""
    return "" if np.isnan(value) else f"{round(value, 3) + 0:.3f}".replace("-", "−")


def write_report(comparison: Comparison, folder: Path) -> str:
    """Returns the tables."""
    text = "\n".join(it.markdown() for it in _tables(comparison))
    files: dict[str, bytes | None] = dict.fromkeys(["scores.csv", "families.png", "pairs.png"])
    if len(scores := comparison.scores):
        files["scores.csv"] = scores.round(4).to_csv(index=False).encode()
        files["families.png"] = _families(scores)
        files["pairs.png"] = _by_pair(scores)
    write_files({**files, "tables.md": text.encode()}, folder)
    return text


def _tables(comparison: Comparison) -> Iterator[Table]:
    scores = comparison.scores
    for regime, rows in scores.groupby("regime", sort=False) if len(scores) else ():
        models = rows.groupby("model", sort=False)
        cells = models[_SHOWN].agg(_mean_and_deviation).rename(columns=TITLES)
        cells["pairs"] = models["tss"].count()
        yield Table(f"Regime {regime}: mean ± deviation over the pairs", cells.reset_index())
        best = {pair: _best(some) for pair, some in rows.groupby("pair")}
        yield Table(f"Regime {regime}: the best TSS on each pair", pd.DataFrame(best))
    if len(scores):
        counts = scores.groupby(["regime", "pair"], sort=False)[
            ["trained_flaring", "trained_quiet", "samples", "events"]
        ]
        cells = counts.agg(_extent)
        yield Table("Samples trained on, and tested on", cells.reset_index())
    for title, rows in {"Left out": comparison.left_out, "Failed": comparison.failures}.items():
        if len(rows):
            pairs = rows.groupby(["regime", "model", "reason"], sort=False)["pair"].agg(", ".join)
            yield Table(title, pairs.reset_index())


def _mean_and_deviation(values: pd.Series) -> str:
    return " ± ".join(filter(None, [number(values.mean()), number(values.std())]))


def _best(rows: pd.DataFrame) -> pd.Series:
    top = rows.set_index("model")["tss"].dropna().nlargest(_TOP)
    return pd.Series([f"{model} {number(tss)}" for model, tss in top.items()], dtype=object)


def _extent(counts: pd.Series) -> str:
    return "–".join(map(str, sorted({counts.min(), counts.max()})))


def _families(scores: pd.DataFrame) -> bytes:
    """How each score is spread over each family's models."""
    means = scores.groupby(["regime", "family", "model"], sort=False)[_SHOWN].mean()
    regimes = means.groupby("regime", sort=False)
    figure = Figure((2.2 * len(_SHOWN), 2.8 * len(regimes)), dpi=80, layout="constrained")
    panels = figure.subplots(len(regimes), len(_SHOWN), squeeze=False, sharey="col")
    for row, (regime, rows) in zip(panels, regimes, strict=True):
        for axes, score in zip(row, _SHOWN, strict=True):
            families = {name: it.dropna() for name, it in rows[score].groupby("family")}
            axes.boxplot(list(families.values()), tick_labels=list(families), widths=0.6)
            axes.tick_params("x", labelsize=8)
            axes.set_title(TITLES[score])
        row[0].set_ylabel(regime)
    return png(figure)


def _by_pair(scores: pd.DataFrame) -> bytes:
    """Each model's TSS on each pair, the best on average at the top."""
    regimes = scores.groupby("regime", sort=False)
    order = scores.groupby("model")["tss"].mean().sort_values(na_position="first").index
    figure = Figure((1 + 4 * len(regimes), 1.5 + 0.18 * len(order)), dpi=80, layout="constrained")
    panels = figure.subplots(1, len(regimes), squeeze=False, sharex=True, sharey=True)[0]
    for axes, (regime, rows) in zip(panels, regimes, strict=True):
        table = rows.pivot(index="model", columns="pair", values="tss").reindex(order)
        for pair in sorted(scores["pair"].unique()):
            axes.plot(table.reindex(columns=[pair]), range(len(order)), "o", ms=4, label=pair)
        axes.set(title=regime, xlabel="TSS", yticks=range(len(order)), yticklabels=order)
        axes.grid(color="0.9")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return png(figure)
