"""How the live cycle gets one model's forecast: in this process, or from a drop-in's versions."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from flared.config.settings import Settings
from flared.domain.backoff import Backoff
from flared.domain.errors import ConfigError, FlaredError
from flared.domain.forecasts import Issued, ModelCard
from flared.domain.targets import Targets
from flared.domain.times import Clock
from flared.forecast.isolated import IsolatedModel
from flared.forecast.issuing import issue
from flared.plugin.dropins import DropIns
from flared.plugin.models import Model, ModelContext
from flared.plugin.shelf import Build
from flared.snapshot.snapshot import Snapshot
from flared.store.forecasts import Schedule

log = logging.getLogger(__name__)

_SHADOW_NICENESS = 5
# A worker holds over 100 MB. It is kept only if starting it takes this share of the interval.
_WORTH_KEEPING = 0.02
_START_SECONDS = 1
_MOST_CYCLES_SKIPPED = 16


class UncalibratedError(ConfigError):
    """The official model does not claim that its probabilities can be taken at face value."""


class Runner(Protocol):
    def card(self) -> ModelCard: ...

    def loaded_card(self) -> ModelCard | None:
        """The card, if it can be had without loading anything."""

    def run(self, snapshot: Snapshot, targets: Targets, schedule: Schedule) -> Issued: ...

    def rest(self) -> None:
        """Called after each cycle."""

    def close(self) -> None: ...


def fit_for_its_post(name: str, card: ModelCard, settings: Settings) -> ModelCard:
    if name == settings.forecast.official and not card.calibrated:
        raise UncalibratedError(
            f"forecast.official: {name!r} is not calibrated, so it cannot be the official model. "
            "Calibrate it and mark it so, or leave it in the shadow."
        )
    return card


class InProcess:
    def __init__(self, name: str, load: Callable[[], Model], settings: Settings) -> None:
        self._name, self._load, self._settings = name, load, settings
        self._model: Model | None = None

    def card(self) -> ModelCard:
        return fit_for_its_post(self._name, self._loaded().card, self._settings)

    def loaded_card(self) -> ModelCard | None:
        return self._model.card if self._model else None

    def run(self, snapshot: Snapshot, targets: Targets, schedule: Schedule) -> Issued:
        card = self.card()
        return Issued(issue(self._name, self._loaded(), snapshot, targets), card)

    def rest(self) -> None:
        pass

    def close(self) -> None:
        """A model may have a worker of its own."""
        if close := getattr(self._model, "close", None):
            close()

    def _loaded(self) -> Model:
        self._model = self._model or self._load()
        return self._model


@dataclass
class _Trial:
    """One build, and for each schedule its last failure and the pause that this has earned."""

    build: Build
    model: IsolatedModel | None = None
    failures: dict[Schedule, tuple[FlaredError, Backoff]] = field(default_factory=dict)


class DropIn:
    """Runs the newest build. Until that has answered once, the last that did stands behind it."""

    def __init__(
        self, name: str, settings: Settings, drop_ins: DropIns, context: ModelContext, clock: Clock
    ) -> None:
        self._name, self._drop_ins, self._context, self._clock = name, drop_ins, context, clock
        self._settings = settings
        self._is_official = name == self._settings.forecast.official
        self._trials: list[_Trial] = []
        self._complaint: str | None = None
        self._is_closed = False

    def card(self) -> ModelCard:
        *newer, oldest = self._lined_up()
        for trial in newer:
            with suppress(FlaredError):
                return self._loaded(trial).card
        return self._loaded(oldest).card

    def loaded_card(self) -> ModelCard | None:
        return next((it.model.card for it in self._trials if it.model), None)

    def run(self, snapshot: Snapshot, targets: Targets, schedule: Schedule) -> Issued:
        trials, outcomes = self._lined_up(), []
        for trial in trials:
            outcomes.append(outcome := self._tried(trial, snapshot, targets, schedule))
            if _has_answers(outcome):
                break
        newest, last = outcomes[0], outcomes[-1]
        if schedule == "cycle":
            self._report(newest, last, trials[0].build if _has_answers(newest) else None)
        for outcome in (last, newest) if _has_answers(last) else (newest, last):
            if isinstance(outcome, Issued):
                return outcome
        assert isinstance(newest, FlaredError)
        raise newest.with_traceback(None)

    def rest(self) -> None:
        for model in (it.model for it in self._trials if it.model and not self._is_official):
            every = self._settings.forecast.every
            if model.worker.load_seconds + _START_SECONDS < _WORTH_KEEPING * every:
                model.worker.rest()

    def close(self) -> None:
        self._is_closed = True
        _close(self._trials)

    def _lined_up(self) -> list[_Trial]:
        try:
            builds = [self._drop_ins.build("models", self._name)]
        except FlaredError:
            _close(self._trials)
            self._trials = []
            raise
        if (proven := self._drop_ins.proven(self._name)) and proven not in builds:
            builds.append(proven)
        _close([it for it in self._trials if it.build not in builds])
        self._trials = [
            next((it for it in self._trials if it.build == build), _Trial(build))
            for build in builds
        ]
        return self._trials

    def _loaded(self, trial: _Trial) -> IsolatedModel:
        if not trial.model:
            niceness = 0 if self._is_official else _SHADOW_NICENESS
            trial.model = IsolatedModel(
                self._drop_ins, trial.build, self._name, self._context, niceness
            )
        if self._is_closed:
            trial.model.worker.close()
        fit_for_its_post(self._name, trial.model.card, self._settings)
        return trial.model

    def _tried(
        self, trial: _Trial, snapshot: Snapshot, targets: Targets, schedule: Schedule
    ) -> Issued | FlaredError:
        fresh = Backoff(self._settings.forecast.every, self._clock, _MOST_CYCLES_SKIPPED)
        failure, backoff = trial.failures.get(schedule, (None, fresh))
        if failure and backoff.waiting:
            return failure
        try:
            model = self._loaded(trial)
            issued = Issued(issue(self._name, model, snapshot, targets), model.card)
        except FlaredError as error:
            backoff.failed()
            trial.failures[schedule] = error, backoff
            if trial.model:
                trial.model.worker.rest()
            return error
        trial.failures.pop(schedule, None)
        return issued

    def _report(
        self, newest: Issued | FlaredError, last: Issued | FlaredError, proven: Build | None
    ) -> None:
        complaint = None if isinstance(newest, Issued) else str(newest)
        if last is not newest and isinstance(last, Issued) and (complaint or _has_answers(last)):
            complaint = (
                f"version {last.card.version} stays, as the new one fails: "
                f"{complaint or 'it has answered nothing so far'}"
            )
            if complaint != self._complaint:
                log.error("model %s: %s", self._name, complaint)
        self._complaint = complaint
        if not self._is_closed:
            self._drop_ins.report(self._name, complaint, proven)


def _has_answers(outcome: Issued | FlaredError) -> bool:
    return isinstance(outcome, Issued) and len(outcome.forecasts.samples) > 0


def _close(trials: list[_Trial]) -> None:
    for model in (it.model for it in trials if it.model):
        model.worker.close()
