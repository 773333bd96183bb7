"""The contract for each kind of plugin. A check raises at a fault, and yields lesser findings."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from flared.config.settings import Settings
from flared.domain.errors import ConfigError, FlaredError, ModelError
from flared.domain.forecasts import Forecasts
from flared.domain.tables import Records
from flared.domain.targets import ALERT_TARGETS, SWPC_TARGETS, Targets
from flared.domain.times import HOUR
from flared.forecast.issuing import issue
from flared.models.classifier import score
from flared.plugin.hooks import Factory
from flared.plugin.models import Model, ModelContext
from flared.plugin.registry import Kind
from flared.plugin.sources import SourceContext
from flared.snapshot.snapshot import Snapshot
from flared.store.state import State
from flared.testing.samples import (
    COMPLETE,
    NOW,
    sample_alert,
    sample_history,
    sample_snapshots,
    sample_windows,
)
from flared.train.sampling.chain import resample

Level = Literal["ok", "note", "problem"]
Verdicts = Iterator[tuple[Level, str]]

_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Bench:
    """What a plugin is checked with. ``live`` lets sinks send and sources fetch."""

    settings: Settings
    context: ModelContext
    live: bool


def check_model(factory: Factory, bench: Bench) -> Verdicts:
    model, snapshots = factory(bench.context), sample_snapshots()
    targets = bench.settings.forecast.targets | ALERT_TARGETS
    answers = {}
    for case, snapshot in snapshots.items():
        remedy = "" if case == COMPLETE else ". Decline to answer when data are missing."
        answers[case] = _issued(model, snapshot, targets, f"with {case}", remedy)
        yield "ok", f"with {case}, it gives {np.isfinite(answers[case].probability).sum()} answers"
    daily = _issued(model, snapshots[COMPLETE], SWPC_TARGETS, "asked for SWPC's days")
    if (complete := answers[COMPLETE]).samples.empty and daily.samples.empty:
        raise ModelError(
            "it answers nothing even with complete data; check its inputs, and that its classes "
            "and windows are among forecast.classes and forecast.windows"
        )
    if (np.diff(complete.probability, axis=1) > _TOLERANCE).any():
        yield "note", "a class is likelier than a weaker one, though each means 'or stronger'"
    if _is_blind(complete):
        yield (
            "note",
            "it rates a great region no higher than a speck; "
            "check the order of its inputs, their units and any logarithm",
        )
    batch = Snapshot(sample_history(), [NOW - 6 * HOUR, NOW, NOW + HOUR])
    replayed = _issued(model, batch, targets, "with several issue times, as in a replay")
    same_time = replayed.probability[(replayed.samples["issued_at"] == NOW).to_numpy()]
    if not _agree(same_time, complete.probability):
        raise ModelError(
            "its answers in a replay differ from those it gives live; let each depend only on its "
            "own sample, and seed any randomness"
        )
    if not model.card.trained_on:
        yield "note", "it states no trained_on, so flared evaluate cannot flag an overlap"
    if not model.card.calibrated:
        yield "note", "it is not marked as calibrated, so it can run only in the shadow"


def check_step(factory: Factory, bench: Bench) -> Verdicts:
    step, (windows, labels) = factory(**bench.context.options), sample_windows()
    transform = step.prepare(windows.shape[1:], step.fit(windows, labels), bench.context.runtime)
    made = transform(windows)
    if not _agree(transform(windows[:1]), made[:1]):
        raise ModelError("a sample's result depends on its batch; learn such things in fit")
    windows[0, 0, 5:] = np.nan
    if not _agree(transform(windows)[1:], made[1:]):
        raise ModelError("a gap in one sample changes the others")
    yield "ok", f"it turns samples shaped {windows.shape[1:]} into {made.shape[1:]}, gaps included"


def check_sampler(factory: Factory, bench: Bench) -> Verdicts:
    windows, labels = sample_windows()
    samplers = [factory(**bench.context.options)]
    first, second = (resample(samplers, windows, labels, labels * 2e-5, 0) for _ in range(2))
    if not np.array_equal(first.rows, second.rows):
        raise ModelError("it keeps other rows each time; draw them from the seed")
    yield "ok", f"it keeps {len(first.rows)} of {len(windows)} samples"


def check_estimator(factory: Factory, bench: Bench) -> Verdicts:
    windows, labels = sample_windows()
    features = np.log10(windows[:, :, -1])
    features -= features.mean(axis=0)
    graph = bench.context.runtime.load(factory(**bench.context.options).fit(features, labels, 0))
    scores = score(graph, features)
    if not scores[labels].mean() > scores[~labels].mean():
        raise ModelError("its graph must score flaring samples higher, in its last column")
    yield "ok", "its graph separates the samples that it was fitted on"


def check_sink(factory: Factory, bench: Bench) -> Verdicts:
    try:
        sink = factory(bench.context.options)
    except ConfigError as error:
        if bench.context.options:
            raise
        yield "note", f"it was not set up, as it needs options ({error})"
        return
    sink.check()
    if bench.live:
        sink.send(sample_alert())
    yield "ok", "it took a test alert" if bench.live else "it is set up; --live sends a test alert"


def check_source(factory: Factory, bench: Bench) -> Verdicts:
    state = State(bench.settings.state_dir)
    source = factory(SourceContext(bench.settings.sources, state.observations, state.clock))
    if not bench.live:
        yield "ok", f"it is set up to fill {source.table.name}; --live fetches once"
        return
    records = [it for it in source.fetch() if isinstance(it, Records)]
    yield "ok", f"it gave {sum(state.observations.receive(it).stored for it in records):,} records"


CHECKS: Mapping[Kind, Callable[[Factory, Bench], Verdicts]] = {
    "models": check_model,
    "preprocessors": check_step,
    "representations": check_step,
    "samplers": check_sampler,
    "estimators": check_estimator,
    "sinks": check_sink,
    "sources": check_source,
}


def _issued(
    model: Model, snapshot: Snapshot, targets: Targets, case: str, remedy: str = ""
) -> Forecasts:
    try:
        return issue("", model, snapshot, targets)
    except FlaredError as error:
        raise ModelError(f"{case}: {error}{remedy}") from error


def _is_blind(forecasts: Forecasts) -> bool:
    great, speck = (forecasts.probability[forecasts.samples["harp"] == it] for it in (1, 2))
    return bool(len(great) and len(speck)) and not (great - speck > _TOLERANCE).any()


def _agree(first: Any, second: Any) -> bool:
    return first.shape == second.shape and np.allclose(
        first, second, _TOLERANCE, _TOLERANCE, equal_nan=True
    )
