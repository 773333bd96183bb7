"""A stand-in for a drop-in model, which runs in a worker."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt

from flared.config.documents import validate
from flared.config.fields import Section
from flared.config.settings import Device
from flared.domain.alerts import LEVELS
from flared.domain.errors import ModelError
from flared.domain.forecasts import ModelCard, Prediction
from flared.domain.magnetograms import ImageNeed
from flared.domain.sharp import CADENCE
from flared.domain.targets import Targets
from flared.domain.times import format_time
from flared.forecast.issuing import checked_answers
from flared.models.loading import open_folder
from flared.models.manifest import Manifest
from flared.plugin.dropins import DropIns
from flared.plugin.errors import PluginError, UnknownNameError
from flared.plugin.importing import WorkerRegistry
from flared.plugin.limits import Limits
from flared.plugin.models import Model, ModelContext
from flared.plugin.registry import Kind
from flared.plugin.runtime import CPU, Runtime
from flared.plugin.shelf import Build
from flared.snapshot.lookback import MAX_SHARP_WINDOW
from flared.snapshot.snapshot import Snapshot

TIMES_PER_DEADLINE = 50


class IsolatedModel:
    """One build of a model. Its version is a digest of the files and options that it runs on."""

    def __init__(
        self, drop_ins: DropIns, build: Build, name: str, context: ModelContext, niceness: int = 0
    ) -> None:
        device: Device = "cpu" if context.runtime.provider == CPU else "cuda"
        host = partial(_Host, build, name, dict(context.options), device, context.cache)
        limits = replace(Limits.of(name, drop_ins.settings), niceness=niceness)
        self.worker = drop_ins.worker(build, host, limits, urgent=not niceness)
        self.card: ModelCard = self.worker.call("describe")

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        deadlines = 1 + len(snapshot.issue_times) // TIMES_PER_DEADLINE
        if need := self.card.images:
            seconds = need.seconds * need.regions * len(snapshot.issue_times)
            deadlines += math.ceil(seconds / self.worker.limits.deadline)
        return self.worker.call("predict", snapshot, targets, deadlines=deadlines)


def open_drop_in(drop_ins: DropIns, kind: Kind, name: str, context: ModelContext) -> IsolatedModel:
    """The model as its files are now. A last good version is no answer to someone testing them."""
    try:
        return IsolatedModel(drop_ins, drop_ins.build(kind, name), name, context)
    except PluginError as error:
        if not error.was(UnknownNameError):
            raise
    # It names a recipe step, which a plugin that has not been read yet may offer.
    drop_ins.settle()
    return IsolatedModel(drop_ins, drop_ins.build(kind, name), name, context)


class _Wants(Section):
    """What a card asks of the daemon."""

    images: ImageNeed | None
    every: PositiveInt | None
    lorentz_steps: int = Field(ge=0, le=MAX_SHARP_WINDOW // CADENCE)


class _Host:
    def __init__(
        self,
        build: Build,
        name: str,
        options: Mapping[str, Any],
        device: Device,
        cache: Path | None,
    ) -> None:
        registry = WorkerRegistry.of(build)
        context = ModelContext(registry, Runtime(device), options, cache)
        self._is_folder = is_folder = build.plugin.form == "folder"
        factory = (
            partial(open_folder, build.plugin.path)
            if is_folder
            else registry.factory("models", name)
        )
        self._model: Model = factory(context)
        if not (hasattr(self._model, "card") and hasattr(self._model, "predict")):
            raise ModelError(
                "a model needs a card and a predict method; derive it from RegionModel"
            )
        digests = [it.digest for it in registry.loaded]
        if is_folder:
            # As when the folder is opened by its path.
            digests[0] = self._model.card.version
        if options:
            digests.append(json.dumps(options, sort_keys=True, default=str))
        combined = hashlib.sha256(" ".join(digests).encode()).hexdigest()[:12]
        self._version = combined if digests[1:] else digests[0]

    def describe(self) -> ModelCard:
        card = self._model.card
        period = card.trained_on and map(format_time, card.trained_on)
        said = {
            "description": card.description,
            "calibrated": card.calibrated,
            "trained_on": period and dict(zip(("start", "end"), period, strict=True)),
            "alert_thresholds": card.alert_thresholds,
        }
        plain = validate(Manifest, said, "its card").card(self._version)
        wants = {name: getattr(card, name) for name in _Wants.model_fields}
        wants["images"] = card.images and asdict(card.images)
        plain = replace(plain, **dict(validate(_Wants, wants, "its card")))
        if {it for levels in plain.alert_thresholds.values() for it in levels} - set(LEVELS):
            raise ModelError(f"alert_thresholds: use only the levels {', '.join(map(str, LEVELS))}")
        # A folder's card is flared's own work, and so is plain data throughout.
        return replace(card, version=self._version) if self._is_folder else plain

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        return Prediction(*checked_answers(self._model, snapshot, targets))
