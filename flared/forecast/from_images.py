"""One model on a user's own images."""

import time
from pathlib import Path

from flared.domain.errors import DataError, ModelError
from flared.domain.forecasts import Forecasts
from flared.domain.history import History
from flared.domain.magnetograms import Frames
from flared.domain.targets import Targets
from flared.forecast.issuing import issue
from flared.plugin.models import Model
from flared.snapshot.given import GivenFrames


class OutOfViewError(DataError):
    """A region lies outside the longitudes that a model was trained on."""


def predict_frames(
    name: str, model: Model, frames: Frames, targets: Targets, at: int | None
) -> Forecasts:
    """By default as of the newest frame, or of now if its time is unknown."""
    newest, need = frames[-1], model.card.images
    assert newest
    assert need
    if abs(newest.longitude) > need.max_longitude:
        raise OutOfViewError(
            f"{name} abstains, as the region is {abs(newest.longitude):.0f}° from the central "
            f"meridian and it answers only within {need.max_longitude:g}°"
        )
    issued_at = at or newest.time or int(time.time())
    return issue(name, model, GivenFrames(History.empty(), issued_at, frames), targets)


def draw_attention(name: str, model: Model, frames: Frames, targets: Targets, path: Path) -> None:
    if not (draw := getattr(model, "draw_attention", None)):
        raise ModelError(
            f"{name} cannot draw what it looks at. A CNN can; give a drop-in's folder as --model."
        )
    draw(frames, targets, path)
