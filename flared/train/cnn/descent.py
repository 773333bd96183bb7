"""Adam on cross-entropy, stopped early on the validation period."""

from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from flared.config.settings import Device
from flared.domain.arrays import Floats
from flared.domain.errors import ConfigError, ModelError
from flared.train.cnn.batches import augmented, balanced
from flared.train.cnn.checkpoints import Run
from flared.train.cnn.gallery import Gallery, Part
from flared.train.cnn.networks import Network
from flared.train.cnn.recipe import CnnRecipe
from flared.train.images.studio import Studio
from flared.train.research import research_extra

with research_extra("images"):
    import torch
    from torch import Tensor, nn


def descend(recipe: CnnRecipe, gallery: Gallery, studio: Studio, checkpoint: Path) -> Run:
    """Go on from the checkpoint, if there is one. The run's network ends with its best weights."""
    schedule = recipe.schedule
    torch.manual_seed(recipe.seed)
    network = Network(recipe.architecture, recipe.input.channels)
    network.to(_torch_device(studio.context.runtime.device))
    optimiser = torch.optim.AdamW(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay
    )
    run = Run(network, optimiser)
    run.resume(checkpoint)
    task = f"Training {recipe.name}" + (f" from epoch {len(run.areas) + 1}" if run.areas else "")
    advance = studio.progress(task, schedule.epochs - len(run.areas))
    while len(run.areas) < min(schedule.epochs, run.best_epoch + schedule.patience):
        try:
            _epoch(run, recipe, gallery.training)
        except torch.OutOfMemoryError as error:
            raise ModelError(
                "the GPU is out of memory; lower schedule.batch or input.size"
            ) from error
        found = scores(network, gallery.validation.pictures, schedule.batch)
        run.end_epoch(float(roc_auc_score(gallery.validation.outcome, found)))
        run.save(checkpoint)
        advance(1)
    network.load_state_dict(run.best)
    return run


def scores(network: nn.Module, pictures: Floats, batch: int) -> Floats:
    network.eval()
    found = np.empty(len(pictures))
    with torch.inference_mode():
        for first in range(0, len(pictures), batch):
            rows = slice(first, first + batch)
            found[rows] = network(_tensor(pictures[rows], network)).cpu()[:, 0].numpy()
    if not np.isfinite(found).all():
        raise ModelError("training diverged; lower schedule.learning_rate")
    return found


def _epoch(run: Run, recipe: CnnRecipe, training: Part) -> None:
    # Each epoch has its own seed, so that a resumed run ends as an unbroken one would.
    random = np.random.default_rng([recipe.seed, len(run.areas)])
    torch.manual_seed(random.integers(2**32))
    network = run.network.train()
    for rows in balanced(training.outcome, recipe.schedule.batch, random):
        pictures = augmented(_tensor(training.pictures[rows], network), recipe.augmentation, random)
        loss = nn.functional.binary_cross_entropy_with_logits(
            network(pictures)[:, 0], _tensor(training.outcome[rows], network)
        )
        run.optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        run.optimiser.step()


def _tensor(values: Floats, network: nn.Module) -> Tensor:
    return next(network.parameters()).new_tensor(values)


def _torch_device(device: Device) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        raise ConfigError("device: 'cuda': torch finds no GPU; set device to auto or cpu")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
