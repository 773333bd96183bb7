"""A vision-language model in transformers, which does no work twice. This imports torch."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any

import peft
import safetensors.torch
import torch
from PIL import Image
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import BaseModelOutputWithPooling

from flared.config.settings import Device
from flared.domain.errors import ModelError
from flared.models.llm.bases import load_base
from flared.models.llm.manifest import Base, Lora
from flared.models.llm.prefix import Prefix, shared_length
from flared.models.llm.prompts import EXPLANATION_TOKENS
from flared.models.llm.samples import Sample


class Network:
    """The vision tower is frozen, so its output for the last ``remembered`` images is kept."""

    def __init__(
        self, base: Base, answers: Sequence[str], device: Device, remembered: int | None
    ) -> None:
        self.processor, self.model = load_base(base, device)
        self.adapted: Any = None
        self._decoder = self.model.get_decoder()
        self._answers = [_spellings(self.processor.tokenizer, it) for it in answers]
        self._seen = lru_cache(remembered)(self._see)
        self._last = Prefix()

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

    def next_log_odds(self, samples: Sequence[Sample]) -> list[float]:
        """For serving, where the weights stay as they are, and so one prefix serves the next."""
        return self.log_odds(samples, self._last)

    @torch.no_grad()
    def log_odds(self, samples: Sequence[Sample], prefix: Prefix | None = None) -> list[float]:
        flare, none = self.log_probabilities(samples, prefix or Prefix()).T
        return (flare - none).tolist()

    def log_probabilities(self, samples: Sequence[Sample], prefix: Prefix | None) -> Tensor:
        """Of each answer being the next token. What all samples start with goes into the prefix."""
        embedded, placed = zip(*map(self._embedded, samples), strict=True)
        # Padding comes last, where causal attention does not see it.
        tokens = pad_sequence(list(embedded), batch_first=True)
        positions = pad_sequence(list(placed), batch_first=True).movedim((0, 1), (-2, -1))
        shared = 0
        if prefix:
            shared = shared_length([it[:-1] for it in embedded])
            prefix.read(self._decoder, tokens[0, :shared], positions[..., :1, :shared])
        hidden = self._decoder(
            inputs_embeds=tokens[:, shared:],
            position_ids=positions[..., shared:],
            attention_mask=torch.ones_like(tokens[..., 0], dtype=torch.bool),
            cache=prefix and prefix.cache(len(samples)),
            use_cache=bool(prefix),
        ).last_hidden_state[range(len(samples)), [len(it) - shared - 1 for it in embedded]]
        following = self.model.get_output_embeddings()(hidden).float().log_softmax(-1)
        return torch.stack([following[:, it].logsumexp(-1) for it in self._answers], -1)

    @torch.no_grad()
    def write(self, sample: Sample) -> str:
        """The base model's words, as an adapter has only learnt to say a letter."""
        inputs = {key: it for key, it in self.processed(sample).items() if "pixel" not in key}
        seen = BaseModelOutputWithPooling(pooler_output=list(map(self._seen, sample.images)))
        with self.unadapted():
            written = self.model.generate(
                **inputs,
                mm_encoder_outputs={"image": seen},
                max_new_tokens=EXPLANATION_TOKENS,
                do_sample=False,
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


def _spellings(tokenizer: Any, answer: str) -> list[int]:
    """Chat templates differ in whether a space comes before the answer."""
    encoded = [tokenizer.encode(it, add_special_tokens=False) for it in (answer, f" {answer}")]
    if not (tokens := sorted({it[0] for it in encoded if len(it) == 1})):
        raise ModelError(f"the answer {answer!r} is not one token of the base model")
    return tokens


def _shapes(tensors: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: it.shape for name, it in tensors.items()}


def _opened(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png)).convert("RGB")
