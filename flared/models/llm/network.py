"""A vision-language model in transformers, which does no work twice. This imports torch."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any

import peft
import safetensors.torch
import torch
import transformers
from PIL import Image
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from flared.config.settings import Device
from flared.domain.errors import ModelError
from flared.models.llm.manifest import Base, Lora
from flared.models.llm.prompts import EXPLANATION_TOKENS
from flared.models.llm.samples import Sample


class Network:
    """The vision tower is frozen, so its output for the last ``remembered`` images is kept."""

    def __init__(
        self, base: Base, answers: Sequence[str], device: Device, remembered: int | None
    ) -> None:
        self.processor, self.model = _load(base, device)
        self.adapted: Any = None
        self._decoder = self.model.get_decoder()
        self._answers = [_spellings(self.processor.tokenizer, it) for it in answers]
        self._seen = lru_cache(remembered)(self._see)

    def adapt(self, lora: Lora, weights: bytes | None = None) -> None:
        """Put adapters on the language model's linear layers: new ones, or a safetensors file's."""
        prefix = next(name for name, it in self.model.named_modules() if it is self._decoder)
        layers = self._decoder.named_modules()
        kinds = {name.rpartition(".")[2] for name, it in layers if isinstance(it, torch.nn.Linear)}
        targets = rf"{prefix}\..*\.({'|'.join(sorted(kinds))})"
        config = peft.LoraConfig(r=lora.rank, lora_alpha=lora.alpha, target_modules=targets)
        self.adapted = peft.get_peft_model(self.model, config).eval()
        if weights is not None:
            self.load_adapter(weights)

    def load_adapter(self, weights: bytes) -> None:
        try:
            tensors = safetensors.torch.load(weights)
        except safetensors.SafetensorError as error:
            raise ModelError(f"the adapter is not a whole safetensors file: {error}") from error
        wanted = peft.get_peft_model_state_dict(self.adapted, save_embedding_layers=False)
        # peft would pass over the layers that it does not find.
        if _shapes(tensors) != _shapes(wanted):
            raise ModelError("the adapter does not fit the base model; it was trained on another")
        peft.set_peft_model_state_dict(self.adapted, tensors)

    def unadapted(self) -> AbstractContextManager[object]:
        return self.adapted.disable_adapter() if self.adapted else nullcontext()

    @torch.no_grad()
    def log_odds(self, samples: Sequence[Sample]) -> list[float]:
        flare, none = self.log_probabilities(samples).T
        return (flare - none).tolist()

    def log_probabilities(self, samples: Sequence[Sample]) -> Tensor:
        """Of each answer being the next token. What the samples start with is computed once."""
        embedded, placed = zip(*map(self._embedded, samples), strict=True)
        lengths = torch.tensor([len(it) for it in embedded])
        # Padding comes last, where causal attention does not see it.
        tokens = pad_sequence(list(embedded), batch_first=True)
        positions = pad_sequence(list(placed), batch_first=True).movedim((0, 1), (-2, -1))
        shared, cache = _shared_length(tokens[:, : lengths.min() - 1]), None
        if shared:
            cache = self._decoder(
                inputs_embeds=tokens[:1, :shared],
                position_ids=positions[..., :1, :shared],
                use_cache=True,
            ).cache
            cache.batch_repeat_interleave(len(samples))
        hidden = self._decoder(
            inputs_embeds=tokens[:, shared:],
            position_ids=positions[..., shared:],
            attention_mask=torch.ones_like(tokens[..., 0], dtype=torch.bool),
            cache=cache,
            use_cache=bool(shared),
        ).last_hidden_state[range(len(samples)), lengths - shared - 1]
        following = self.model.get_output_embeddings()(hidden).float().log_softmax(-1)
        return torch.stack([following[:, it].logsumexp(-1) for it in self._answers], -1)

    @torch.no_grad()
    def write(self, sample: Sample) -> str:
        """The base model's words, as an adapter has only learnt to say a letter."""
        inputs = self.processed(sample)
        with self.unadapted():
            written = self.model.generate(
                **inputs, max_new_tokens=EXPLANATION_TOKENS, do_sample=False
            )
        new = written[0, inputs["input_ids"].shape[1] :]
        return self.processor.decode(new, skip_special_tokens=True)

    def processed(self, sample: Sample) -> Any:
        """The arguments of a plain call of the model."""
        chat = sample.chat([{"type": "image"} for _ in sample.images])
        text = self.processor.apply_chat_template(chat, add_generation_prompt=True)
        images = list(map(_opened, sample.images))
        inputs = self.processor(text=[text], images=[images], return_tensors="pt")
        return inputs.to(self.model.device)

    @torch.no_grad()
    def _embedded(self, sample: Sample) -> tuple[Tensor, Tensor]:
        """Each token's embedding and position. Qwen2-VL's positions have three parts."""
        inputs = self.processed(sample)
        ids = inputs["input_ids"][0]
        tokens = self.model.get_input_embeddings()(ids)
        seen = torch.cat([self._seen(it) for it in sample.images])
        tokens[ids == self.model.config.image_token_id] = seen.to(tokens)
        if locate := getattr(self.model.base_model, "get_rope_index", None):
            return tokens, locate(**inputs)[0][:, 0].T
        return tokens, torch.arange(len(ids), device=ids.device)

    def _see(self, png: bytes) -> Tensor:
        pixels = self.processor.image_processor([[_opened(png)]], return_tensors="pt")
        seen = self.model.get_image_features(**pixels.to(self.model.device), return_dict=True)
        return torch.cat(list(seen.pooler_output)).cpu()


def _load(base: Base, device: Device) -> tuple[Any, Any]:
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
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


def _spellings(tokenizer: Any, answer: str) -> list[int]:
    """Chat templates differ in whether a space comes before the answer."""
    encoded = [tokenizer.encode(it, add_special_tokens=False) for it in (answer, f" {answer}")]
    if not (tokens := sorted({it[0] for it in encoded if len(it) == 1})):
        raise ModelError(f"the answer {answer!r} is not one token of the base model")
    return tokens


def _shared_length(tokens: Tensor) -> int:
    if len(tokens) == 1:
        return 0
    return int((tokens == tokens[0]).all(dim=(0, 2)).cumprod(0).sum())


def _shapes(tensors: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: it.shape for name, it in tensors.items()}


def _opened(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")
