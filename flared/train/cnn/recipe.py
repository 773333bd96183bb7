"""The recipe of a CNN. Its defaults are the paper's."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from flared.config.fields import ClassName, Section
from flared.domain.targets import FlareClass
from flared.models.cnn.manifest import Input
from flared.train.recipe import ImageRecipe

Architecture = Literal["alexnet", "resnet18", "squeezenet", "vgg16", "swin", "small"]

# A smaller picture shrinks to nothing on its way through.
_LEAST_SIZE = {"alexnet": 63, "squeezenet": 21, "vgg16": 32}


class Schedule(Section):
    """An epoch shows each flaring sample once, in batches that are half quiet samples.

    Attributes:
        patience: It stops after this many epochs without a better validation ROC area.
    """

    epochs: int = Field(50, ge=1)
    patience: int = Field(10, ge=1)
    batch: int = Field(64, ge=2, multiple_of=2)
    learning_rate: float = Field(1e-3, gt=0, le=1)
    weight_decay: float = Field(0, ge=0, le=1)


class Augmentation(Section):
    """``polarity``, which the paper does not use, reverses the field of half the samples."""

    flips: bool = True
    rotations: bool = True
    polarity: bool = False


class CnnRecipe(ImageRecipe):
    """``max_longitude`` leaves out samples further from the central meridian."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    method: Literal["cnn"]
    architecture: Architecture
    flare_class: ClassName = Field(FlareClass.parse("M1"), alias="class")
    max_longitude: float = Field(30, gt=0, le=90)
    input: Input = Input()
    schedule: Schedule = Schedule()
    augmentation: Augmentation = Augmentation()

    @model_validator(mode="after")
    def _fits_the_architecture(self) -> Self:
        if self.input.size < (least := _LEAST_SIZE.get(self.architecture, 0)):
            raise ValueError(f"input.size must be at least {least} for {self.architecture}")
        return self
