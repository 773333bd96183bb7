"""JW-Flare's cycle in the steady state, beside one plain transformers call for each class.

``LLM_IMAGE_SIZE=512`` gives SmolVLM its frames at its own size, which takes some minutes.
"""

import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.harness.cases import Bench, Case, Race, SkippedError, close
from flared.domain.arrays import Floats
from flared.domain.errors import FlaredError
from flared.domain.magnetograms import LINE_OF_SIGHT, Frame, Frames
from flared.domain.targets import ALERT_TARGETS
from flared.models.llm.local import Blueprint, require_extra
from flared.models.llm.manifest import Base, probability
from flared.models.llm.samples import Inputs, Sample

if TYPE_CHECKING:
    from flared.models.llm.network import Network

_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


def cases(bench: Bench) -> Iterator[Case]:
    count, side = (2, 64) if bench.quick else (15, int(os.environ.get("LLM_IMAGE_SIZE", 128)))
    inputs, base = Inputs(frames=count), Base(model=_MODEL, image_size=side)
    try:
        require_extra()
        network = Blueprint(base, inputs.prompt.answers, None, bench.device, 2 * count)()
    except FlaredError as error:
        raise SkippedError(str(error)) from error
    view, random = inputs.view, np.random.default_rng(0)

    def arriving(new: int) -> list[Frame]:
        fields = random.normal(0, 100, (new, view.size, view.size))
        return [Frame({LINE_OF_SIGHT: it}, view.pixel_size) for it in fields]

    cycle(network, inputs, frames := arriving(count))
    # After 12 minutes, and after an hour.
    for new in bench.sizes(1, 5, quick=1):
        frames = frames[new:] + arriving(new)
        yield Race(
            work="JW-Flare",
            size=f"SmolVLM-256M, 3 classes, {count} frames at {side} px, {new} of them new",
            baseline="transformers",
            ours=partial(cycle, network, inputs, frames),
            theirs=partial(plain_calls, network, inputs, frames),
            check=close(atol=2e-2 if network.model.device.type == "cuda" else 1e-4),
            target=5,
            once=True,
        )


def cycle(network: "Network", inputs: Inputs, frames: Frames) -> Floats:
    return probability(np.array(network.next_log_odds(_questions(inputs, frames))), None)


def plain_calls(network: "Network", inputs: Inputs, frames: Frames) -> Floats:
    import torch

    encode = partial(network.processor.tokenizer.encode, add_special_tokens=False)
    letters = [encode(it) + encode(f" {it}") for it in inputs.prompt.answers]
    ratios = []
    for sample in _questions(inputs, frames):
        with torch.inference_mode():
            logits = network.model(**network.processed(sample), logits_to_keep=1).logits
        flare, none = (logits[0, -1].float().softmax(0)[it].sum().item() for it in letters)
        ratios.append(flare / (flare + none))
    return np.array(ratios)


def _questions(inputs: Inputs, frames: Frames) -> list[Sample]:
    evidence = inputs.evidence(frames)
    return [inputs.asked(evidence, it) for it in ALERT_TARGETS.classes]
