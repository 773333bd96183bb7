"""JW-Flare beside the paper's ablations and other base models, all on one split."""

import gc
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from flared.domain.errors import ModelError
from flared.evaluate.report import write_files
from flared.evaluate.tables import Table
from flared.train.images.studio import Studio, Variant
from flared.train.images.trial import SIMULATED_NOTICE, table_cells
from flared.train.llm.recipe import LlmRecipe
from flared.train.llm.training import train

_ABLATIONS: dict[str, dict[str, object]] = {
    "no balancing": {"balance": False},
    "no parameters": {"parameters": False},
    "plain prompt": {"prompt": "plain"},
    "single frame": {"frames": 1},
}


def compare(variants: Sequence[Variant], studio: Studio, output: Path) -> str:
    """A lone recipe is swept as in the paper. Each fit carries on where an earlier run stopped."""
    rows, failures, entries = [], [], dict(_entries(variants))
    for label, recipe in entries.items():
        try:
            scores = train(recipe, studio).manifest.scores
        except ModelError as error:
            failures.append({"Model": label, "Reason": str(error)})
        else:
            trials = {period: it for period, it in scores.items() if isinstance(it, dict)}
            rows += [{"model": label, "period": period, **it} for period, it in trials.items()]
        # The next base model needs this one's memory.
        gc.collect()
    tables = list(_tables(rows))
    if failures:
        tables.append(Table("Failed", pd.DataFrame(failures)))
    simulated = studio.images.simulated
    text = "\n".join([f"{SIMULATED_NOTICE}.\n"] * simulated + [it.markdown() for it in tables])
    scores_csv = pd.json_normalize(rows).assign(simulated=simulated).to_csv(index=False)
    write_files({"tables.md": text.encode(), "scores.csv": scores_csv.encode()}, output)
    if failures:
        raise ModelError(
            f"{len(failures)} of {len(entries)} fits failed, and {output / 'tables.md'} has the "
            f"rest. The first: {failures[0]['Reason']}"
        )
    return text


def _entries(variants: Sequence[Variant]) -> Iterator[tuple[str, LlmRecipe]]:
    for recipe, varied in variants:
        assert isinstance(recipe, LlmRecipe)
        yield " ".join([recipe.name, *(f"{key}={it}" for key, it in varied.items())]), recipe
        if len(variants) == 1:
            sizes: dict[str, dict[str, object]] = {
                it: {"base": recipe.base.model_copy(update={"model": it})}
                for it in recipe.other_sizes
            }
            for label, change in {**_ABLATIONS, **sizes}.items():
                if any(getattr(recipe, key) != it for key, it in change.items()):
                    yield label, recipe.model_copy(update=change)


def _tables(rows: list[dict[str, Any]]) -> Iterator[Table]:
    for period in dict.fromkeys(it["period"] for it in rows):
        cells = [{"Model": it["model"], **table_cells(it)} for it in rows if it["period"] == period]
        title = f"{period[0].upper()}{period[1:]}, with 95% intervals by region"
        yield Table(title, pd.DataFrame(cells))
