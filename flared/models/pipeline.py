"""From a snapshot to an estimator's features: the one path for training and serving."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from flared.config.documents import suggest
from flared.config.fields import Interval, Section, written
from flared.domain.arrays import Floats, Mask
from flared.domain.errors import ConfigError
from flared.domain.forecasts import Scope
from flared.domain.sharp import CADENCE, KEYWORDS
from flared.plugin.registry import Kind, Registry
from flared.plugin.runtime import Runtime
from flared.plugin.steps import Arrays, Step, Transform
from flared.snapshot.snapshot import Snapshot

# A registered name, with its options: ``vstat``, or ``{svm: {C: 1.0}}``.
Part = Annotated[
    dict[str, dict[str, Any]],
    Field(min_length=1, max_length=1),
    BeforeValidator(lambda part: {part: {}} if isinstance(part, str) else part),
]
Parts = Annotated[list[Part], BeforeValidator(lambda it: it if isinstance(it, list) else [it])]


def build(part: Part, kind: Kind, registry: Registry) -> Any:
    [(name, options)] = part.items()
    try:
        return registry.factory(kind, name)(**options)
    except TypeError as error:
        raise ConfigError(f"{name} cannot take the options {options}: {error}") from error


def _known_keyword(keyword: str) -> str:
    if keyword.upper() not in KEYWORDS:
        remedy = suggest(keyword, [it.lower() for it in KEYWORDS])
        raise ValueError(f"not a SHARP keyword; {remedy}")
    return keyword.upper()


class Input(Section):
    """The windows that a model reads: SHARP keywords of each region, or the disk's X-ray flux.

    The model declines a sample if any channel has less than ``min_present`` of its steps, or if
    its data are older than ``max_age``.
    """

    sharp: list[Annotated[str, AfterValidator(_known_keyword)]] = Field([])
    flux: list[Literal["long", "short"]] = Field([])
    steps: int = Field(1, ge=1)
    cadence: Interval = written("12m")
    min_present: float = Field(0.8, gt=0, le=1)
    max_age: Interval = written("6h")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.sharp) == bool(self.flux):
            raise ValueError("list either sharp keywords or flux bands")
        if len(set(self.channels)) < len(self.channels):
            raise ValueError("list each keyword or band once")
        if self.sharp and self.cadence != CADENCE:
            raise ValueError("SHARP records are 12m apart; leave cadence out")
        return self

    @property
    def scope(self) -> Scope:
        return "region" if self.sharp else "disk"

    @property
    def channels(self) -> list[str]:
        return [*self.sharp, *self.flux]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.channels), self.steps

    def windows(self, snapshot: Snapshot) -> tuple[Floats, Mask]:
        """The windows that are whole and fresh enough, and which samples of the scope they are."""
        if self.sharp:
            windows, age = snapshot.sharp(self.sharp, self.steps), snapshot.sharp_age()
        else:
            bands = [snapshot.flux(self.steps, self.cadence, band) for band in self.flux]
            windows = np.stack(bands, axis=1)
            age = np.argmin(np.isnan(windows[:, :, ::-1]).any(axis=1), axis=1) * float(self.cadence)
        usable = self.is_whole(windows) & (age <= self.max_age)
        return windows[usable], usable

    def is_whole(self, windows: Floats) -> Mask:
        return np.isfinite(windows).mean(axis=2).min(axis=1) >= self.min_present


class Pipeline(Section):
    input: Input
    preprocess: Parts = Field([])
    representation: Parts = Field([])

    def fit(
        self, windows: Floats, labels: Mask, registry: Registry, runtime: Runtime
    ) -> tuple[Floats, Arrays]:
        """The training features, and what the steps learnt."""
        features, arrays = self.learn(windows, labels, registry, runtime)
        return features(), arrays

    def learn(
        self, windows: Floats, labels: Mask, registry: Registry, runtime: Runtime
    ) -> tuple[Callable[[], Floats], Arrays]:
        """As ``fit``, but the last step transforms nothing until the features are asked for."""
        arrays = {}
        features = partial(np.asarray, windows)
        for prefix, step in self._steps(registry):
            batch = features()
            learnt = step.fit(batch, labels)
            arrays.update({prefix + name: array for name, array in learnt.items()})
            features = partial(step.prepare(batch.shape[1:], learnt, runtime), batch)
        return features, arrays

    def prepare(self, arrays: Arrays, registry: Registry, runtime: Runtime) -> Transform:
        transforms = []
        probe: Floats = np.ones((1, *self.input.shape), np.float32)
        for prefix, step in self._steps(registry):
            transforms.append(step.prepare(probe.shape[1:], under(prefix, arrays), runtime))
            probe = transforms[-1](probe)

        def transform(batch: Floats) -> Floats:
            for apply in transforms:
                batch = apply(batch)
            return batch

        return transform

    def _steps(self, registry: Registry) -> Iterator[tuple[str, Step]]:
        stages: Mapping[Kind, list[Part]] = {
            "preprocessors": self.preprocess,
            "representations": self.representation,
        }
        for kind, parts in stages.items():
            for place, part in enumerate(parts):
                yield f"{kind}.{place}.", build(part, kind, registry)


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays whose names start with a prefix, without it."""
    return {name[len(prefix) :]: it for name, it in arrays.items() if name.startswith(prefix)}
