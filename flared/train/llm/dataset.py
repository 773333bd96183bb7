"""The fine-tuning set, as JSON lines in the paper's format, with its pictures beside them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flared.domain.arrays import Floats, Ints
from flared.domain.errors import DataError
from flared.domain.progress import Progress
from flared.domain.targets import FlareClass
from flared.models.llm.samples import Inputs, Sample
from flared.train.images.scores import strong_flux
from flared.train.images.sets import ImageSet
from flared.train.llm.recipe import LlmRecipe


class Example(NamedTuple):
    """``row`` is its sample's place in the period's images."""

    row: int
    flare_class: FlareClass
    query: str
    images: tuple[Path, ...]
    flared: bool

    def sample(self) -> Sample:
        return Sample(self.query, tuple(it.read_bytes() for it in self.images))


@dataclass(frozen=True)
class Period:
    """The samples that have images, with an example for each class in turn, and their baseline."""

    images: ImageSet
    examples: list[Example]
    baseline: Floats


@dataclass(frozen=True)
class Dataset:
    """``lessons`` are the training period's examples, as they are drawn for one epoch."""

    inputs: Inputs
    classes: list[FlareClass]
    lessons: list[Example]
    training: Period
    validation: Period
    test: Period
    digest: str


def write_dataset(recipe: LlmRecipe, images: ImageSet, folder: Path, progress: Progress) -> Dataset:
    """A class is left out unless the training period shows both outcomes."""
    inputs, split = recipe.inputs(images), recipe.split.of(images)
    classes = sorted({it for it in recipe.classes if len(set(split.training.labels(it))) == 2})
    if not classes:
        raise DataError(
            f"the {len(split.training)} training samples must include some with a flare of "
            f"{min(recipe.classes)} or above, and some without; change the split or the classes"
        )
    (folder / "images").mkdir(parents=True, exist_ok=True)
    held_out = [_thinned(it, recipe.scored_every) for it in (split.validation, split.test)]
    training, validation, test = (
        _period(it, inputs, classes, folder, progress) for it in (split.training, *held_out)
    )
    lessons = _lessons(training.examples, len(classes), recipe)
    parts = {"train": lessons, "validation": validation.examples, "test": test.examples}
    digest = hashlib.sha256()
    for name, examples in parts.items():
        text = "".join(_line(it, inputs, folder) for it in examples)
        (folder / f"{name}.jsonl").write_text(text, "utf-8")
        digest.update(text.encode())
    return Dataset(inputs, classes, lessons, training, validation, test, digest.hexdigest()[:12])


def balanced(flared: Sequence[bool], random: np.random.Generator) -> Ints:
    """Pairs of a row with a flare and one without, as many as the geometric mean of the two.

    At the paper's one flare in five samples, that is its doubling of one and halving of the other.
    """
    sides = [np.flatnonzero(np.equal(flared, it)) for it in (True, False)]
    count = round(np.sqrt(len(sides[0]) * len(sides[1])))
    return np.column_stack([np.resize(random.permutation(it), count) for it in sides])


def _lessons(examples: list[Example], classes: int, recipe: LlmRecipe) -> list[Example]:
    random = np.random.default_rng(recipe.seed)
    if not recipe.balance:
        return [examples[it] for it in random.permutation(len(examples))]
    pairs = [
        balanced([it.flared for it in examples[first::classes]], random) * classes + first
        for first in range(classes)
    ]
    return [examples[it] for it in random.permutation(np.concatenate(pairs)).flat]


def _thinned(images: ImageSet, every: int) -> ImageSet:
    samples = images.samples
    return images.where(
        ~samples.assign(slot=samples["time"] // every).duplicated(["region", "slot"])
    )


def _period(
    images: ImageSet, inputs: Inputs, classes: list[FlareClass], folder: Path, progress: Progress
) -> Period:
    labels = [images.labels(it) for it in classes]
    examples: list[Example] = []
    baseline = np.full(len(images), np.nan)
    advance = progress("Writing samples", len(images))
    for row in range(len(images)):
        if frames := images.sequence(row, inputs.need):
            evidence = inputs.evidence(frames)
            files = tuple(_stored(it, folder / "images") for it in evidence.images)
            place = len(examples) // len(classes)
            examples += [
                Example(place, it, inputs.asked(evidence, it).query, files, bool(outcomes[row]))
                for it, outcomes in zip(classes, labels, strict=True)
            ]
            assert frames[-1]
            baseline[row] = strong_flux(frames[-1])
        advance(1)
    shown = np.isfinite(baseline)
    return Period(images.where(shown), examples, baseline[shown])


def _stored(png: bytes, folder: Path) -> Path:
    path = folder / f"{hashlib.sha256(png).hexdigest()[:20]}.png"
    if not path.exists() or path.stat().st_size != len(png):
        path.write_bytes(png)
    return path


def _line(example: Example, inputs: Inputs, folder: Path) -> str:
    flare, none = inputs.prompt.answers
    record = {
        "query": example.query,
        "response": flare if example.flared else none,
        "history": [],
        "images": [str(it.relative_to(folder)) for it in example.images],
    }
    return json.dumps(record) + "\n"
