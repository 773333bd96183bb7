"""How a vision-language model is fine-tuned."""

from typing import Annotated, Literal

from pydantic import Field

from flared.config.fields import ClassName, Interval, Section, written
from flared.domain.magnetograms import SHARP_PIXEL_SIZE
from flared.domain.sharp import CADENCE
from flared.domain.times import MINUTE, format_duration
from flared.models.llm.manifest import PAPER_CLASSES, Base, Lora
from flared.models.llm.parameters import SATURATION_GAUSS
from flared.models.llm.prompts import PLAIN, STEP_BY_STEP
from flared.models.llm.samples import MAX_FRAMES, Inputs
from flared.represent.views import View
from flared.train.images.sets import ImageSet
from flared.train.recipe import ImageRecipe

_PAPER_VIEW = View(size=600, pixel_size=SHARP_PIXEL_SIZE, clip=SATURATION_GAUSS)


class Schedule(Section):
    """
    Attributes:
        steps: Of the optimiser, in place of ``epochs``.
        batch: Samples in a step.
        together: Samples in memory at once, which share the work on the instruction. At 1,
            activations are computed again in place of being kept.
        warmup: The share of the steps over which the rate rises, before its cosine fall.
    """

    epochs: int = Field(1, ge=1)
    steps: int | None = Field(None, ge=1)
    batch: int = Field(16, ge=1)
    together: int = Field(1, ge=1)
    learning_rate: float = Field(1e-4, gt=0, lt=1)
    warmup: float = Field(0.05, ge=0, lt=1)


class LlmRecipe(ImageRecipe):
    """
    Attributes:
        cadence: By default 12 minutes, or the spacing of a sparser set's samples.
        view: By default the paper's, or that of a table of patches.
        scored_every: Validation and test keep one sample of each region in this time.
        other_sizes: The base models that ``flared compare`` also tries.
    """

    method: Literal["llm"]
    base: Base = Base()
    lora: Lora = Lora()
    schedule: Schedule = Schedule()
    classes: Annotated[list[ClassName], Field(min_length=1)] = written(PAPER_CLASSES)
    frames: int = Field(15, ge=1, le=MAX_FRAMES)
    cadence: Interval | None = None
    view: View | None = None
    balance: bool = True
    parameters: bool = True
    prompt: Literal["steps", "plain"] = "steps"
    scored_every: Interval = written("12m")
    other_sizes: list[str] = Field([])

    def inputs(self, images: ImageSet) -> Inputs:
        prompt = STEP_BY_STEP if self.prompt == "steps" else PLAIN
        return Inputs(
            frames=self.frames,
            cadence=format_duration(self.cadence or _spacing(images)),
            view=self.view or images.view or _PAPER_VIEW,
            prompt=prompt if self.parameters else prompt.model_copy(update={"parameters": "\n"}),
        )


def _spacing(images: ImageSet) -> int:
    """A collected set may hold frames that are no samples, but a table of patches holds none."""
    steps = images.samples.groupby("region")["time"].diff().dropna()
    if not images.view or steps.empty:
        return CADENCE
    return max(CADENCE, round(steps.mode()[0] / MINUTE) * MINUTE)
