"""A selection as files: the keywords for a recipe, the tables, and the paper's plots."""

import io
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from ruamel.yaml import YAML

from flared.compare.report import number
from flared.compare.selection.ensemble import wins
from flared.compare.selection.selecting import ENSEMBLE, Selection
from flared.domain.times import format_time
from flared.evaluate.plots import png
from flared.evaluate.report import write_files
from flared.evaluate.tables import Table
from flared.train.selected import SelectedKeywords

KEYWORDS_FILE = "keywords.yaml"


def write_report(selection: Selection, folder: Path) -> str:
    """Returns the tables."""
    ranks = pd.DataFrame(
        {
            "place": range(1, len(selection.weights) + 1),
            ENSEMBLE: selection.weights.index,
            "weight": selection.weights.map(number).to_numpy(),
            **selection.rankings,
        }
    )
    curves, size = selection.held_out, len(selection.keywords)
    chosen = curves[curves["size"] == size].pivot(
        index="classifier", columns="method", values="tss"
    )
    chosen["all keywords"] = curves.groupby("classifier")["tss"].last()
    tables = [
        Table(f"Rankings; the ensemble's first {size} are selected", ranks),
        Table(
            f"TSS with {size} keywords on the held-out pair, {selection.tested_on}",
            chosen.map(number).reset_index(),
        ),
    ]
    text = "\n".join(it.markdown() for it in tables)
    files = {
        KEYWORDS_FILE: _keywords(selection),
        "tables.md": text.encode(),
        "scores.csv": curves.round(4).to_csv(index=False).encode(),
        "sizes.png": _sizes(curves),
        "wins.png": _wins(curves),
    }
    write_files(files, folder)
    return text


def _keywords(selection: Selection) -> bytes:
    document = SelectedKeywords(
        keywords=selection.keywords,
        until=format_time(selection.until),
        weights=selection.weights.round(4).to_dict(),
        rankings=selection.rankings,
    )
    text = io.BytesIO()
    YAML().dump(document.model_dump(mode="json"), text)
    return text.getvalue()


def _sizes(curves: pd.DataFrame) -> bytes:
    classifiers = curves.groupby("classifier", sort=False)
    figure = Figure((4 * len(classifiers), 3.4), dpi=80, layout="constrained")
    panels = figure.subplots(1, len(classifiers), squeeze=False, sharey=True)[0]
    for axes, (classifier, rows) in zip(panels, classifiers, strict=True):
        for method, curve in rows.groupby("method", sort=False):
            axes.plot(
                curve["size"], curve["tss"], lw=2.5 if method == ENSEMBLE else 1, label=method
            )
        axes.set(title=classifier, xlabel="Keywords")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].set_ylabel("TSS on the held-out pair")
    panels[0].legend(frameon=False)
    return png(figure)


def _wins(curves: pd.DataFrame) -> bytes:
    classifiers = curves.groupby("classifier", sort=False)
    figure = Figure((1.5 + 3.2 * len(classifiers), 4), dpi=80, layout="constrained")
    panels = figure.subplots(1, len(classifiers), squeeze=False, sharey=True)[0]
    for axes, (classifier, rows) in zip(panels, classifiers, strict=True):
        table = wins(rows)
        axes.imshow(table, cmap="Blues", vmin=0, vmax=1.5 * rows["size"].max())
        for row, method in enumerate(table.index):
            for column, rival in enumerate(table.index):
                count = f"{table[rival][method]}–{table[method][rival]}" if row != column else ""
                axes.text(column, row, count, ha="center", va="center")
        axes.set_xticks(range(len(table)), table.index, rotation=30, ha="right")
        axes.set(title=classifier, yticks=range(len(table)), yticklabels=table.index)
    figure.suptitle("Wins–losses of each row against each column, over the subset sizes")
    return png(figure)
