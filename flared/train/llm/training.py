"""From a recipe and labelled images to a fine-tuned, calibrated and scored model folder."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.targets import NEXT_DAY, FlareClass
from flared.domain.times import format_time
from flared.models.folder import ModelFolder
from flared.models.llm.local import require_extra
from flared.models.llm.manifest import PEFT_CONFIG, WEIGHTS, LlmManifest, probability
from flared.models.manifest import Calibration
from flared.models.manifest import Period as Dates
from flared.train.classifier import platt
from flared.train.images.studio import Studio
from flared.train.images.trial import trial
from flared.train.llm.dataset import Dataset, Period, write_dataset
from flared.train.llm.recipe import LlmRecipe
from flared.verify.scores import best_threshold

if TYPE_CHECKING:
    from flared.models.llm.network import Network

BEFORE = "before fine-tuning"

_REMEMBERED_IMAGES = 4096
# What the log-odds of a balanced model, or of one that was never tuned, say yes at.
_EVEN = 0.5


def train(recipe: LlmRecipe, studio: Studio) -> ModelFolder:
    require_extra()
    import torch

    from flared.models.llm.network import Network
    from flared.train.llm.descent import adapter_weights, descend
    from flared.train.llm.scoring import log_odds

    folder = work_folder(recipe, studio)
    dataset = write_dataset(recipe, studio.images, folder, studio.progress)
    run = folder / f"run-{dataset.digest}"
    run.mkdir(exist_ok=True)
    device = studio.context.runtime.device
    network = Network(recipe.base, dataset.inputs.prompt.answers, device, _REMEMBERED_IMAGES)
    torch.manual_seed(recipe.seed)
    network.adapt(recipe.lora)
    losses = descend(network, dataset.lessons, recipe.schedule, run / "state.pt", studio.progress)
    np.savetxt(folder / "losses.csv", losses, "%.4f", header="loss", comments="")
    # What is scored is what will be served.
    network.load_adapter(weights := adapter_weights(network))

    def scored(period: Period, name: str) -> Floats:
        sizes = len(dataset.classes), recipe.schedule.together
        return log_odds(network, period, *sizes, run / f"{name}.f64", studio.progress)

    validation, test = scored(dataset.validation, "validation"), scored(dataset.test, "test")
    with network.unadapted():
        before = scored(dataset.test, f"test {BEFORE}")
    manifest = _manifest(recipe, dataset, validation, test, before)
    return ModelFolder(manifest, {WEIGHTS: weights, PEFT_CONFIG: _peft_config(network)}, {})


def work_folder(recipe: LlmRecipe, studio: Studio) -> Path:
    settings = recipe.model_dump_json(exclude={"description", "other_sizes"})
    return studio.work / f"{recipe.name}-{hashlib.sha256(settings.encode()).hexdigest()[:12]}"


def _manifest(
    recipe: LlmRecipe, dataset: Dataset, validation: Floats, test: Floats, before: Floats
) -> LlmManifest:
    calibrations, scores = {}, dict[str, Any]()
    for i, level in enumerate(dataset.classes):
        outcome = dataset.validation.images.labels(level)
        calibrations[str(level)] = calibration = _calibration(validation[:, i], outcome)
        fitted = probability(validation[:, i], calibration)
        threshold = best_threshold(fitted, outcome) if calibration else _EVEN
        for name, period, said, warns_at in [
            (f"validation {level}", dataset.validation, fitted, threshold),
            (f"test {level}", dataset.test, probability(test[:, i], calibration), threshold),
            (f"test {level} {BEFORE}", dataset.test, probability(before[:, i], None), _EVEN),
        ]:
            if len(said):
                scores[name] = _trial(period, level, said, warns_at)
    if untrained := sorted(set(recipe.classes) - set(dataset.classes)):
        scores["not trained, for want of flares"] = ", ".join(map(str, untrained))
    shown = np.mean([len(it.images) for it in dataset.lessons]) / recipe.frames
    if shown < 1:
        scores["frames missing in training"] = f"{1 - shown:.1%}"
    if simulated := dataset.training.images.simulated:
        scores["images"] = "simulated, so these scores are no evidence of skill"
    seen = np.concatenate(
        [it.images.samples["issued_at"] for it in (dataset.training, dataset.validation)]
    )
    return LlmManifest(
        description=recipe.description + " (trained on simulated images)" * simulated,
        calibrated=all(calibrations.values()) and not simulated,
        trained_on=Dates(start=format_time(seen.min()), end=format_time(seen.max() + NEXT_DAY.end)),
        scores=scores,
        recipe=recipe.model_dump(mode="json", exclude_unset=True),
        base=recipe.base,
        lora=recipe.lora,
        inputs=dataset.inputs,
        classes=calibrations,
    )


def _calibration(log_odds: Floats, outcome: Floats) -> Calibration | None:
    """None without both outcomes, or if it would turn the model's answers round."""
    if len(set(outcome)) < 2:
        return None
    fitted = platt(log_odds, outcome)
    return fitted if fitted.slope > 0 else None


def _trial(period: Period, level: FlareClass, said: Floats, threshold: float) -> dict[str, Any]:
    return trial(period.images, period.images.labels(level), said, period.baseline, threshold)


def _peft_config(network: "Network") -> bytes:
    """For vLLM and peft. flared itself reads the manifest."""
    settings = network.adapted.peft_config["default"].to_dict()
    kept = ("peft_type", "base_model_name_or_path", "r", "lora_alpha", "target_modules", "bias")
    return json.dumps({it: settings[it] for it in kept}, indent=2).encode() + b"\n"
