"""The manifest of a fine-tuned model's folder."""

import hashlib
from typing import Annotated, Literal

from pydantic import Field

from flared.config.fields import ClassName, Section
from flared.domain.arrays import Floats
from flared.models.classifier import calibrated
from flared.models.llm.samples import Inputs
from flared.models.manifest import Calibration, Manifest
from flared.models.probability import logistic

# As peft and vLLM name them.
WEIGHTS = "adapter_model.safetensors"
PEFT_CONFIG = "adapter_config.json"

PAPER_MODEL = "Qwen/Qwen2-VL-7B-Instruct"
PAPER_CLASSES = ["C1", "M5", "X1"]

ImageSize = Annotated[int, Field(ge=28, le=2048)]


class Base(Section):
    """The model that is adapted.

    Attributes:
        model: Its name on the Hugging Face hub, or its folder.
        image_size: The pixels on a side at which it sees a frame, if not its own choice.
    """

    model: str = Field(PAPER_MODEL, min_length=1)
    image_size: ImageSize | None = None


class Lora(Section):
    rank: int = Field(8, ge=1, le=512)
    alpha: int = Field(32, ge=1)


class LlmManifest(Manifest):
    """``classes`` are those that it was trained on, each with a calibration of its log-odds."""

    method: Literal["llm"] = "llm"
    base: Base
    lora: Lora
    inputs: Inputs
    classes: dict[ClassName, Calibration | None] = Field(min_length=1)

    def files(self) -> list[str]:
        return [WEIGHTS, PEFT_CONFIG]


def probability(log_odds: Floats, calibration: Calibration | None) -> Floats:
    """Without a calibration, P(A) / (P(A) + P(B))."""
    if calibration is None:
        return logistic(log_odds)
    return calibrated(calibration, log_odds)


def served_name(weights: bytes) -> str:
    """What an endpoint calls an adapter, to show that it serves this very one."""
    return f"jw-flare-{hashlib.sha256(weights).hexdigest()[:12]}"
