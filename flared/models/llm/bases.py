"""Loading a base model, with none of its own code and no pickle. This imports torch."""

from typing import Any

import torch
import transformers

from flared.config.settings import Device
from flared.domain.errors import ModelError
from flared.models.llm.manifest import Base


def load_base(base: Base, device: Device) -> tuple[Any, Any]:
    """Its processor, and the frozen model."""
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("device: 'cuda': torch finds no GPU; set device to auto or cpu")
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(base.model, trust_remote_code=False)
        if config.model_type not in _FAMILIES:
            raise ValueError(f"flared runs {' and '.join(_FAMILIES)}, not {config.model_type}")
        processor = transformers.AutoProcessor.from_pretrained(base.model, trust_remote_code=False)
        model = transformers.AutoModelForImageTextToText.from_pretrained(
            base.model,
            trust_remote_code=False,
            use_safetensors=True,
            dtype=torch.bfloat16 if device == "cuda" else torch.float32,
            device_map=device,
        )
    except (OSError, ValueError) as error:
        reason = " ".join(str(error).split())[:300]
        raise ModelError(f"cannot load the base model {base.model}: {reason}") from error
    _FAMILIES[config.model_type](processor, config, base.image_size)
    return processor, model.eval().requires_grad_(False)


def _size_for_qwen(processor: Any, config: Any, side: int | None) -> None:
    if side:
        processor.image_processor.size = {"shortest_edge": side**2, "longest_edge": side**2}


def _size_for_smolvlm(processor: Any, config: Any, side: int | None) -> None:
    """One tile for a frame, in place of seventeen."""
    side = side or config.vision_config.image_size
    per_token = config.vision_config.patch_size * config.scale_factor
    if side % per_token:
        raise ModelError(f"image_size: this base model needs a multiple of {per_token}")
    images = processor.image_processor
    images.do_image_splitting = False
    images.size = images.max_image_size = {"longest_edge": side}
    processor.image_seq_len = (side // per_token) ** 2


_FAMILIES = {"qwen2_vl": _size_for_qwen, "idefics3": _size_for_smolvlm}
