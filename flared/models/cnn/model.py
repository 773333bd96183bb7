"""Runs a CNN's model folder."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from flared.config.settings import Device
from flared.domain.arrays import Floats
from flared.domain.errors import DataError, ModelError
from flared.domain.forecasts import Answers
from flared.domain.magnetograms import Frame, Frames
from flared.domain.targets import NEXT_DAY, Targets
from flared.domain.times import format_time
from flared.models.classifier import calibrated
from flared.models.cnn.cubes import Cubes
from flared.models.cnn.manifest import CnnManifest
from flared.models.cnn.pictures import Layer, layer_of, level_of, picture
from flared.models.folder import ModelFolder
from flared.models.images import ImageModel
from flared.plugin.models import ModelContext
from flared.plugin.runtime import CPU, Graph

log = logging.getLogger(__name__)

# This bounds the memory of a network's activations, yet shares each reading of its weights.
_PIXELS_AT_ONCE = 2**20


def scores(graph: Graph, pictures: Floats) -> Floats:
    found = graph(pictures, chunk=max(_PIXELS_AT_ONCE // pictures.shape[-1] ** 2, 1))
    if found.size != len(pictures) or not np.isfinite(found).all():
        raise ModelError("the graph must give one finite score for each picture")
    return found.ravel().astype(np.float64)


class Cnn(ImageModel):
    def __init__(self, manifest: CnnManifest, folder: ModelFolder, context: ModelContext) -> None:
        self.card = folder.card
        self._manifest = manifest
        self._graph = context.runtime.load(folder.graphs[manifest.graph])
        # The solver needs torch for a GPU, and serving must work without it.
        device: Device = "cpu" if context.runtime.provider == CPU else "auto"
        self._cubes = Cubes(manifest.input.extrapolation, device, context.cache)
        basis = "extrapolated-field" if manifest.input.level else "magnetogram"
        self._basis = f"{basis}+simulated" if manifest.simulated else basis

    def answer(self, sequences: Sequence[Frames], targets: Targets) -> Answers:
        """A region whose image is unusable gets no answer. If all are, that is an error."""
        frames = [_newest(it) for it in sequences]
        probability = np.full((len(frames), *targets.shape), np.nan)
        flare_class = self._manifest.flare_class
        asked = flare_class in targets.classes and NEXT_DAY in targets.windows
        pictures, failures = {}, []
        for row, frame in enumerate(frames):
            if asked and self._covers(frame):
                try:
                    pictures[row] = self._picture(frame)
                except DataError as error:
                    failures.append((frame, error))
        if pictures:
            cell = targets.classes.index(flare_class), targets.windows.index(NEXT_DAY)
            found = scores(self._graph, np.stack(list(pictures.values())))
            probability[list(pictures), *cell] = calibrated(self._manifest.calibration, found)
            for frame, failure in failures:
                log.warning("HARP %s is left out: %s", frame.harp, failure)
        elif failures:
            raise ModelError(str(failures[0][1]))
        return Answers(probability, self._basis, [self._remarks(it) for it in frames])

    def draw_attention(self, frames: Frames, targets: Targets, path: Path) -> None:
        """Write a picture of how much each part of the image adds to the forecast."""
        from flared.models.cnn.attention import attention, draw

        manifest, shown = self._manifest, self._picture(_newest(frames))
        added = attention(shown, lambda it: manifest.calibration.slope * scores(self._graph, it))
        [probability] = calibrated(manifest.calibration, scores(self._graph, shown[None]))
        draw(shown, added, probability, manifest, path)

    def _covers(self, frame: Frame) -> bool:
        return math.isnan(frame.longitude) or abs(frame.longitude) <= self._manifest.max_longitude

    def _picture(self, frame: Frame) -> Floats:
        manifest = self._manifest
        layer = layer_of(frame, manifest.input, self._above)
        return picture(layer, manifest.limit, manifest.input.size, manifest.view)

    def _above(self, frame: Frame, level: int) -> Layer:
        return level_of(self._cubes.of(frame), level)

    def _remarks(self, frame: Frame) -> list[str]:
        wanted, remarks = self._manifest.input, []
        if frame.time:
            where = f"{wanted.height:.1f} Mm above" if wanted.level else "in"
            remarks.append(
                f"the {wanted.field} field {where} the image of {format_time(frame.time)}"
            )
        if math.isnan(frame.longitude):
            remarks.append(
                f"no longitude is known; it holds within {self._manifest.max_longitude:g}° of the "
                "central meridian"
            )
        return remarks


def _newest(frames: Frames) -> Frame:
    assert frames[-1]
    return frames[-1]
