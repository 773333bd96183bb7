"""Gradient descent on the adapters, which carries on from its last checkpoint."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import peft
import safetensors.torch
import torch
from transformers import get_cosine_schedule_with_warmup

from flared.domain.errors import ModelError
from flared.domain.progress import Progress
from flared.models.llm.network import Network
from flared.models.llm.prefix import Prefix
from flared.train.llm.dataset import Example
from flared.train.llm.recipe import Schedule

CHECKPOINT_SECONDS = 60

_MAX_GRADIENT = 1.0


def descend(
    network: Network,
    lessons: Sequence[Example],
    schedule: Schedule,
    checkpoint: Path,
    progress: Progress,
) -> list[float]:
    """Train the network's adapters. Returns each step's loss, on the answer token alone."""
    steps = schedule.steps or math.ceil(schedule.epochs * len(lessons) / schedule.batch)
    learnt = torch.nn.ParameterList(it for it in network.model.parameters() if it.requires_grad)
    optimiser = torch.optim.AdamW(learnt, schedule.learning_rate)
    rate = get_cosine_schedule_with_warmup(optimiser, int(schedule.warmup * steps), steps)
    parts: dict[str, Any] = {"adapters": learnt, "optimiser": optimiser, "rate": rate}
    losses = _restore(parts, checkpoint) if checkpoint.exists() else []
    advance = progress("Fine-tuning", steps)
    advance(len(losses))
    if schedule.together == 1:
        network.model.activation_checkpointing_enable()
    network.model.get_decoder().train()
    saved_at = time.monotonic()
    for step in range(len(losses), steps):
        rows = (step * schedule.batch + np.arange(schedule.batch)) % len(lessons)
        losses.append(_backward(network, [lessons[it] for it in rows], schedule.together))
        torch.nn.utils.clip_grad_norm_(learnt, _MAX_GRADIENT)
        optimiser.step()
        rate.step()
        optimiser.zero_grad()
        if step + 1 == steps or time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            _save(parts, losses, checkpoint)
            saved_at = time.monotonic()
        advance(1)
    network.model.eval()
    return losses


def adapter_weights(network: Network) -> bytes:
    """As a safetensors file, at half precision."""
    tensors = peft.get_peft_model_state_dict(network.adapted, save_embedding_layers=False)
    return safetensors.torch.save({name: it.half().cpu() for name, it in tensors.items()})


def _backward(network: Network, batch: list[Example], together: int) -> float:
    total = 0.0
    for first in range(0, len(batch), together):
        examples = batch[first : first + together]
        prefix = Prefix() if together > 1 else None
        answers = network.log_probabilities([it.sample() for it in examples], prefix)
        right = answers[range(len(examples)), [0 if it.flared else 1 for it in examples]]
        loss = -right.sum() / len(batch)
        torch.autograd.backward(loss)
        total += loss.item()
    if not math.isfinite(total):
        raise ModelError("the loss is no longer finite; lower schedule.learning_rate")
    return total


def _save(parts: dict[str, Any], losses: list[float], checkpoint: Path) -> None:
    staged = checkpoint.with_suffix(".new")
    torch.save({name: it.state_dict() for name, it in parts.items()} | {"losses": losses}, staged)
    staged.replace(checkpoint)


def _restore(parts: dict[str, Any], checkpoint: Path) -> list[float]:
    saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return saved["losses"]
