"""The evaluation as files: Markdown tables, every score as CSV, and an HTML report with plots."""

import base64
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

import jinja2

from flared.domain.errors import DataError
from flared.evaluate import plots
from flared.evaluate.evaluation import Evaluation
from flared.evaluate.tables import detail_tables, summary_tables

_HEADLINE = "M, day 1"


def markdown(evaluation: Evaluation) -> str:
    notes = [f"**{note}**\n" for note in evaluation.notes]
    return "\n".join([*(table.markdown() for table in summary_tables(evaluation)), *notes])


def write_report(evaluation: Evaluation, folder: Path) -> None:
    scores = evaluation.scores.round(4)
    for column in ("model", "against"):
        # A spreadsheet would run a name that starts like a formula.
        scores[column] = scores[column].astype(str).str.replace(r"^([=+@-])", r"'\1", regex=True)
    files = {
        "tables.md": markdown(evaluation).encode(),
        "scores.csv": scores.to_csv(index=False).encode(),
        "report.html": _html(evaluation).encode(),
    }
    if headline := {key: it for key, it in evaluation.trials.items() if key.target == _HEADLINE}:
        files["reliability.png"] = plots.panels(headline, plots.reliability)
    write_files(files, folder)


def write_files(files: Mapping[str, bytes | None], folder: Path) -> None:
    """None removes a file, so that an earlier run's does not pass for this one's."""
    try:
        for name, content in files.items():
            if content is None:
                (folder / name).unlink(missing_ok=True)
            else:
                (folder / name).write_bytes(content)
    except OSError as error:
        raise DataError(f"cannot write to {folder}: {error.strerror}") from error


def _html(evaluation: Evaluation) -> str:
    plotted = [it for it in evaluation.trials if it.test != "conditions"]
    figures = []
    for (test, period), keys in groupby(plotted, lambda key: key[:2]):
        trials = {
            it: evaluation.trials[it] for it in keys if not it.target.endswith(("day 2", "day 3"))
        }
        for kind, draw in {"Reliability": plots.reliability, "ROC": plots.roc}.items():
            image = base64.b64encode(plots.panels(trials, draw)).decode()
            figures.append((f"{kind}: {test}, {period}", image))
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    return templates.get_template("report.html").render(
        notes=evaluation.notes,
        summaries=summary_tables(evaluation),
        figures=figures,
        details=detail_tables(evaluation),
    )
