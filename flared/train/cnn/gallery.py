"""The pictures of a recipe's training, validation and test samples."""

import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.errors import ModelError, StoreError
from flared.domain.progress import Advance
from flared.models.cnn.manifest import Input
from flared.models.cnn.pictures import STORED, picture
from flared.train.cnn.clipping import matching_limit
from flared.train.cnn.layers import Layers
from flared.train.cnn.recipe import CnnRecipe
from flared.train.images.scores import strong_flux
from flared.train.images.sets import ImageSet
from flared.train.images.studio import Studio

_SAMPLES_FOR_LIMIT = 2000


@dataclass(frozen=True)
class Part:
    """The usable samples of one period. ``pictures`` lie on disk, as they may not fit in memory."""

    images: ImageSet
    pictures: Floats
    outcome: Floats
    baseline: Floats


@dataclass(frozen=True)
class Gallery:
    """``left_out`` counts the samples that gave no picture, by the reason."""

    training: Part
    validation: Part
    test: Part
    limit: float
    left_out: Counter[str]

    @classmethod
    def of(cls, recipe: CnnRecipe, studio: Studio) -> Self:
        split = [_near_the_meridian(it, recipe) for it in recipe.split.of(studio.images)]
        _check_outcomes(recipe, split[0], split[1], Counter())
        layers = Layers(recipe.input, studio)
        if recipe.input.level:
            layers.extrapolate(_near_the_meridian(studio.images, recipe), studio)
        limit = _limit(recipe.input, layers, split[0], studio)
        advance = studio.progress("Making pictures", sum(map(len, split)))
        training, validation, test = (
            _part(it, recipe, layers, limit, studio.work, advance) for it in split
        )
        left_out = Counter(layers.unusable.values())
        _check_outcomes(recipe, training.images, validation.images, left_out)
        return cls(training, validation, test, limit, left_out)


def _near_the_meridian(images: ImageSet, recipe: CnnRecipe) -> ImageSet:
    return images.where(images.samples["longitude"].abs() <= recipe.max_longitude)


def _limit(wanted: Input, layers: Layers, training: ImageSet, studio: Studio) -> float:
    if not wanted.level:
        return min(wanted.clip, training.view.clip) if training.view else wanted.clip
    some = training.where(np.arange(len(training)) % (len(training) // _SAMPLES_FOR_LIMIT + 1) == 0)
    surface = Layers(wanted.model_copy(update={"level": 0}), studio)
    photosphere, above = ((it for _, _, it in each.of(some)) for each in (surface, layers))
    return matching_limit(photosphere, above, wanted.clip)


def _part(
    images: ImageSet, recipe: CnnRecipe, layers: Layers, limit: float, work: Path, advance: Advance
) -> Part:
    size, usable, baseline = recipe.input.size, np.zeros(len(images), bool), []
    try:
        with tempfile.TemporaryFile(dir=work) as file:
            for row, frame, layer in layers.of(images):
                file.write(picture(layer, limit, size, images.view).tobytes())
                usable[row] = True
                baseline.append(strong_flux(frame))
                advance(1)
            file.flush()
            shape = len(baseline), recipe.input.channels, size, size
            pictures = np.memmap(file, STORED, "r", shape=shape) if baseline else np.empty(shape)
    except OSError as error:
        raise StoreError(f"cannot write pictures to {work}: {error.strerror}") from error
    images = images.where(usable)
    return Part(images, pictures, images.labels(recipe.flare_class), np.array(baseline))


def _check_outcomes(
    recipe: CnnRecipe, training: ImageSet, validation: ImageSet, left_out: Counter[str]
) -> None:
    for name, images in {"training": training, "validation": validation}.items():
        if not 0 < (flaring := int(images.labels(recipe.flare_class).sum())) < len(images):
            lost = "".join(f"; {count:,} were left out: {why}" for why, count in left_out.items())
            raise ModelError(
                f"{flaring:,} of the {len(images):,} {name} samples within "
                f"{recipe.max_longitude:g}° have a flare of {recipe.flare_class} or more, and both "
                f"kinds are needed{lost or '; use more data, another class or another split'}"
            )
