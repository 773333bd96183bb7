"""Running the chosen tests over every period."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from flared.domain.errors import DataError
from flared.evaluate.contenders import Contenders
from flared.evaluate.disk import against_swpc, in_live_conditions
from flared.evaluate.periods import covered_periods
from flared.evaluate.regions import by_partition
from flared.evaluate.results import REFERENCES, Key, score_table
from flared.evaluate.trials import Trial
from flared.evaluate.warnings import warning_table
from flared.plugin.models import Model
from flared.train.recipe import Recipe
from flared.train.workshop import Workshop


@dataclass(frozen=True)
class Evaluation:
    trials: Mapping[Key, Trial]
    scores: pd.DataFrame
    warnings: pd.DataFrame
    notes: Sequence[str]


def evaluate(
    recipes: Sequence[Recipe],
    finished: Mapping[str, Model],
    workshop: Workshop,
    tests: Collection[str],
    start: int,
    end: int,
    kept: Path,
) -> Evaluation:
    """``kept`` is a folder for fits that a later run may use again."""
    periods = covered_periods(workshop.store, start, end)
    if not periods:
        raise DataError(
            "no complete flare list covers the test period. Give --data an archive, import one, "
            "or choose another period with --from and --to."
        )
    contenders = Contenders(recipes, finished, workshop, periods[-1].end, kept)
    trials: dict[Key, Trial] = {}
    warnings = [pd.DataFrame()]
    for period in periods:
        if "disk" in tests:
            trials.update(against_swpc(contenders, workshop, period))
        if "regions" in tests:
            trials.update(by_partition(contenders, workshop, period, pairs=False))
        if "pairs" in tests:
            trials.update(by_partition(contenders, workshop, period, pairs=True))
        if "conditions" in tests:
            trials.update(in_live_conditions(contenders, workshop, period))
        if "warnings" in tests:
            warnings.append(warning_table(contenders, workshop, period))
    notes = sorted({*contenders.notes, *_omissions(trials, tests)})
    return Evaluation(trials, score_table(trials), pd.concat(warnings), notes)


def _omissions(trials: Mapping[Key, Trial], tests: Collection[str]) -> Iterator[str]:
    """Why a table, or a model's column in one, is missing."""
    for test in set(tests) & {"regions", "pairs"} - {it.test for it in trials}:
        yield f"The {test} test needs 12-minute SHARP records from March 2012 on, and found none."
    for test in {it.test for it in trials}:
        answers = pd.concat([it.forecasts for key, it in trials.items() if key.test == test])
        for name in set(answers.columns[answers.isna().all()]) - set(REFERENCES):
            yield f"{name} answers nothing that the {test} test asks."
