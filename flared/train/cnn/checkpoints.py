"""A training run's state after each epoch, as plain arrays."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from flared.domain.array_files import cached_arrays, save_arrays
from flared.train.research import research_extra

with research_extra("images"):
    import torch
    from torch import Tensor, nn


@dataclass
class Run:
    """``areas`` are each epoch's validation ROC area. ``best`` are the best epoch's weights."""

    network: nn.Module
    optimiser: torch.optim.Optimizer
    areas: list[float] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    @property
    def best_epoch(self) -> int:
        """Counted from 1."""
        return int(np.argmax(self.areas)) + 1 if self.areas else 0

    def end_epoch(self, area: float) -> None:
        self.areas.append(area)
        if self.best_epoch == len(self.areas):
            self.best = {name: it.clone() for name, it in self.network.state_dict().items()}

    def save(self, path: Path) -> None:
        groups = {"network": self.network.state_dict(), "best": self.best}
        groups |= self.optimiser.state_dict()["state"]
        arrays = {
            f"{group}/{name}": it.cpu().numpy()
            for group, tensors in groups.items()
            for name, it in tensors.items()
        }
        save_arrays(arrays | {"run/areas": np.array(self.areas)}, path)

    def resume(self, path: Path) -> None:
        """From the checkpoint, if there is one."""
        if not (arrays := cached_arrays(path)):
            return
        groups: dict[str, dict[str, Tensor]] = {}
        for key, values in arrays.items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = torch.from_numpy(values)
        self.network.load_state_dict(groups.pop("network"))
        self.best, self.areas = groups.pop("best"), groups.pop("run")["areas"].tolist()
        state = {int(weight): moments for weight, moments in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
