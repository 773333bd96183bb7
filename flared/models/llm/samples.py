"""From a region's frames to what the model is asked: the one path for training and serving."""

import io
from dataclasses import dataclass, replace
from string import Template
from typing import Any, Self

from PIL import Image
from pydantic import Field

from flared.config.fields import Interval, Section, written
from flared.domain.magnetograms import LINE_OF_SIGHT, SHARP_PIXEL_SIZE, Frame, Frames, ImageNeed
from flared.domain.targets import FlareClass
from flared.models.llm.parameters import (
    SATURATION_GAUSS,
    Grey,
    grey_levels,
    neutral_line_length,
    unsigned_flux,
)
from flared.models.llm.prompts import IMAGE, STEP_BY_STEP, Prompt
from flared.represent.views import View

MAX_FRAMES = 120

# The paper's field of view, at the scale at which its model is run in operation.
OPERATIONAL_VIEW = View(size=150, pixel_size=4 * SHARP_PIXEL_SIZE, clip=SATURATION_GAUSS)

# The training sets end here, since the line of sight is ever less the vertical.
_MAX_LONGITUDE = 60


@dataclass(frozen=True)
class Sample:
    """``query`` has an ``<image>`` tag for each of the ``images``, which are PNG files."""

    query: str
    images: tuple[bytes, ...] = ()

    def followed_by(self, text: str) -> Self:
        return replace(self, query=self.query + text)

    def chat(self, pictures: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """As a conversation of one message, given each image as a part of one."""
        parts: list[dict[str, Any] | None] = []
        for text, picture in zip(self.query.split(IMAGE), [*pictures, None], strict=True):
            parts += [{"type": "text", "text": text} if text else None, picture]
        return [{"role": "user", "content": [it for it in parts if it]}]


class Inputs(Section):
    """How a region is put to the model."""

    frames: int = Field(15, ge=1, le=MAX_FRAMES)
    cadence: Interval = written("12m")
    view: View = OPERATIONAL_VIEW
    prompt: Prompt = STEP_BY_STEP

    @property
    def need(self) -> ImageNeed:
        return ImageNeed((LINE_OF_SIGHT,), self.frames, self.cadence, max_longitude=_MAX_LONGITUDE)

    def evidence(self, frames: Frames) -> Sample:
        """All that precedes a question. Of too many frames, it has the newest."""
        text, images = Template(self.prompt.instruction).substitute(), []
        for frame in frames[-self.frames :]:
            if frame is None:
                text += Template(self.prompt.missing).substitute()
                continue
            png, parameters = self._shown(self.picture(frame))
            text += IMAGE + parameters
            images.append(png)
        return Sample(text, tuple(images))

    def asked(self, evidence: Sample, flare_class: FlareClass) -> Sample:
        return evidence.followed_by(Template(self.prompt.question).substitute(level=flare_class))

    def picture(self, frame: Frame) -> Grey:
        return grey_levels(self.view.picture(frame.segments[LINE_OF_SIGHT], frame.pixel_size))

    def _shown(self, picture: Grey) -> tuple[bytes, str]:
        png = io.BytesIO()
        Image.fromarray(picture).save(png, "PNG")
        parameters = Template(self.prompt.parameters).substitute(
            length=neutral_line_length(picture), flux=unsigned_flux(picture)
        )
        return png.getvalue(), parameters
