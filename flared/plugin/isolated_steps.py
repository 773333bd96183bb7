"""Stand-ins for drop-in recipe steps and estimators, which run in workers."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from flared.config.settings import Device
from flared.domain.arrays import Floats, Ints, Mask
from flared.domain.errors import ModelError
from flared.plugin.dropins import DropIns
from flared.plugin.errors import PluginError
from flared.plugin.importing import WorkerRegistry
from flared.plugin.limits import Limits
from flared.plugin.registry import Kind
from flared.plugin.runtime import Runtime
from flared.plugin.shelf import Build
from flared.plugin.steps import Arrays, Sampled, Step, Transform

_LINGER_SECONDS = 60
_SAMPLES_PER_DEADLINE = 1000


class _Part:
    """Fitting has no deadline and no cap: it takes what the training data need."""

    def __init__(self, drop_ins: DropIns, kind: Kind, name: str, /, **options: Any) -> None:
        self._name = name
        build = drop_ins.build(kind, name)
        limits = replace(Limits.of(name, drop_ins.settings), memory=None)
        host = partial(_Host, build, kind, name, options)
        self._worker = drop_ins.worker(build, host, limits, _LINGER_SECONDS)

    def _call(self, method: str, *arguments: object, deadlines: int | None = None) -> Any:
        try:
            return self._worker.call(method, *arguments, deadlines=deadlines)
        except PluginError as error:
            raise ModelError(f"{self._name} failed: {error}") from error


class IsolatedStep(_Part, Step):
    def fit(self, batch: Floats, labels: Mask) -> Arrays:
        return self._call("fit_step", batch, labels)

    def prepare(self, shape: tuple[int, ...], learnt: Arrays, runtime: Runtime) -> Transform:
        def transform(batch: Floats) -> Floats:
            deadlines = 1 + len(batch) // _SAMPLES_PER_DEADLINE
            return self._call("transform", batch, dict(learnt), runtime.device, deadlines=deadlines)

        return transform


class IsolatedSampler(_Part):
    def sample(self, windows: Floats, labels: Mask, peak_flux: Floats, seed: int) -> Sampled:
        return Sampled(*self._call("sample", windows, labels, peak_flux, seed))


class IsolatedEstimator(_Part):
    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        return self._call("fit_estimator", features, labels, seed)


class _Host:
    def __init__(self, build: Build, kind: Kind, name: str, options: dict[str, Any]) -> None:
        self._part = WorkerRegistry.of(build).factory(kind, name)(**options)

    def fit_step(self, batch: Floats, labels: Mask) -> Arrays:
        learnt = {str(name): np.asarray(it) for name, it in self._part.fit(batch, labels).items()}
        if objects := [name for name, array in learnt.items() if array.dtype.hasobject]:
            raise ModelError(f"fit gave Python objects as {objects[0]!r}; return plain arrays")
        return learnt

    def transform(self, batch: Floats, learnt: Arrays, device: Device) -> Floats:
        transform = self._part.prepare(batch.shape[1:], learnt, Runtime(device))
        result = np.asarray(transform(batch), np.float32)
        if result.shape[:1] != batch.shape[:1]:
            raise ModelError(f"it made the shape {result.shape} of {len(batch)} samples; keep each")
        return result

    def sample(self, *arguments: object) -> tuple[Ints, Floats | None]:
        sampled = self._part.sample(*arguments)
        return np.asarray(sampled.rows), sampled.synthetic

    def fit_estimator(self, features: Floats, labels: Mask, seed: int) -> bytes:
        graph = self._part.fit(features, labels, seed)
        if not isinstance(graph, bytes):
            raise ModelError("fit must return a serialised ONNX graph, as bytes")
        return bytes(graph)
