"""An experiment as files: its tables, and a plot of the hours that were picked."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from flared.compare.report import TITLES, number
from flared.compare.seminer.experiment import Findings
from flared.compare.seminer.series import CADENCE
from flared.domain.arrays import Floats
from flared.domain.times import HOUR
from flared.evaluate.plots import png
from flared.evaluate.report import write_files
from flared.evaluate.tables import Table

_SHOWN = ["accuracy", "tpr", "tnr", "tss", "auc"]


def write_report(findings: Findings, title: str, folder: Path) -> str:
    """Returns the tables."""
    tables = [Table("Sequences", pd.DataFrame([findings.counts]))]
    files: dict[str, bytes | None] = dict.fromkeys(["scores.csv", "hours.png"])
    if len(scores := findings.scores):
        cells = scores.set_index(["selection", "classifier"])[_SHOWN].map(number)
        tables.append(Table(title, cells.rename(columns=TITLES).reset_index()))
        files["scores.csv"] = scores.round(4).to_csv(index=False).encode()
    if failed := [(*key, reason) for key, reason in findings.failures.items()]:
        columns = ["selection", "classifier", "reason"]
        tables.append(Table("Failed", pd.DataFrame(failed, columns=columns)))
    if findings.picked:
        files["hours.png"] = _hours(findings.picked)
    text = "\n".join(it.markdown() for it in tables)
    write_files({**files, "tables.md": text.encode()}, folder)
    return text


def _hours(picked: dict[str, Floats]) -> bytes:
    figure = Figure((8, 0.8 + 1.2 * len(picked)), dpi=80, layout="constrained")
    panels = figure.subplots(len(picked), squeeze=False, sharex=True)[:, 0]
    for axes, (name, share) in zip(panels, picked.items(), strict=True):
        hours = np.arange(len(share) + 1) * CADENCE / HOUR
        axes.stairs(share, hours, fill=True)
        axes.set(title=name, xlim=(0, hours[-1]), ylim=(0, 1), ylabel="Share of fits")
    panels[-1].set_xlabel("Hours into the current window; the newest reading is on the right")
    return png(figure)
