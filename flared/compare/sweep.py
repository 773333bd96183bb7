"""Recipes on partition pairs, sharing every stage that they have in common."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from flared.compare.jobs import Answers, Batch, fit_and_test, grouped, prepare
from flared.compare.partitions import Pair
from flared.compare.results import Result, Results
from flared.compare.workers import Workers
from flared.domain.progress import Progress, silent
from flared.train.recipe import ClassifierRecipe

# About how much preprocessed data may wait here between the two kinds of job.
_WAVE_BYTES = 2 * 10**9


@dataclass(frozen=True)
class Sweep:
    results: Results
    workers: Workers
    progress: Progress = silent

    def run(
        self, recipes: Sequence[ClassifierRecipe], pairs: Sequence[Pair]
    ) -> list[list[Result | str]]:
        """For each recipe and pair, its result or why it failed. Failures are tried again."""
        keys = [[self.results.key(recipe, pair) for pair in pairs] for recipe in recipes]
        known: dict[str, Result | str] = {
            key: result for row in keys for key in row if (result := self.results.get(key))
        }
        work: list[tuple[Pair, Batch]] = []
        for column, pair in enumerate(pairs):
            wanted = {row[column]: recipe for row, recipe in zip(keys, recipes, strict=True)}
            missing = {key: recipe for key, recipe in wanted.items() if key not in known}
            work += [(pair, it) for it in grouped(missing, "input", "preprocess", "seed")]
        total = sum(len(batch) for _, batch in work)
        advance = self.progress(f"Fitting {total} models, with {len(known)} already done", total)

        def record(answers: Answers) -> None:
            for key, result in answers.results.items():
                self.results.put(key, result)
            known.update(answers.failures | answers.results)
            advance(len(answers.failures | answers.results))

        for wave in _waves(work):
            self._run_wave(wave, record)
        return [[known[key] for key in row] for row in keys]

    def _run_wave(self, wave: list[tuple[Pair, Batch]], record: Callable[[Answers], None]) -> None:
        settings = self.workers.settings
        recipes = {key: recipe for _, batch in wave for key, recipe in batch.items()}
        preparations = (
            (settings, batch, pair.training.as_read_by(wanted), pair.test.as_read_by(wanted))
            for pair, batch in wave
            for wanted in [next(iter(batch.values())).input]
        )
        ready = []
        for prepared, answers in self.workers.map(prepare, preparations):
            record(answers)
            if prepared:
                ready.append(prepared)
        jobs = [
            (settings, batch, prepared)
            for prepared in ready
            for batch in grouped({key: recipes[key] for key in prepared.sampled}, "representation")
        ]
        for answers in self.workers.map(fit_and_test, jobs, shared=ready):
            record(answers)


def _waves(work: list[tuple[Pair, Batch]]) -> Iterator[list[tuple[Pair, Batch]]]:
    sizes = (pair.training.windows.nbytes + pair.test.windows.nbytes for pair, _ in work)
    count = max(_WAVE_BYTES // max(sizes, default=1), 1)
    for first in range(0, len(work), count):
        yield work[first : first + count]
