"""The layers of a set of images. Each sample is extrapolated once, for every level."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from flared.domain.array_files import cached_arrays, save_arrays
from flared.domain.errors import DataError
from flared.domain.magnetograms import Frame, ImageNeed
from flared.models.cnn.cubes import Cubes
from flared.models.cnn.manifest import LEVELS, MEGAMETRES_PER_LEVEL, Input
from flared.models.cnn.pictures import Layer, layer_of, level_of
from flared.represent.field.cube import Cube
from flared.train.images.sets import ImageSet
from flared.train.images.studio import Studio


class Layers:
    """``unusable`` holds, by region and time, why each sample that was left out gave no layer."""

    def __init__(self, wanted: Input, studio: Studio) -> None:
        self.unusable: dict[tuple[int, int], str] = {}
        self._wanted = wanted
        # A simulated region may have a real one's number.
        work = studio.work / ("simulated" if studio.images.simulated else "observed")
        self._folder = work / "layers"
        self._cubes = Cubes(wanted.extrapolation, studio.context.runtime.device, work / "cubes")

    def of(self, images: ImageSet) -> Iterator[tuple[int, Frame, Layer]]:
        """For each usable sample, its row, its frame and its layer."""
        need = ImageNeed(self._wanted.segments)
        samples = zip(images.samples["region"], images.samples["time"], strict=True)
        for row, sample in enumerate(samples):
            if sample in self.unusable:
                continue
            [frame] = images.sequence(row, need) or [None]
            try:
                if not frame:
                    raise DataError(f"not all of {', '.join(need.segments)} were collected")
                layer = layer_of(frame, self._wanted, self._above)
            except DataError as error:
                self.unusable[sample] = str(error)
            else:
                yield row, frame, layer

    def extrapolate(self, images: ImageSet, studio: Studio) -> None:
        """Regions side by side, and each one's frames in turn, each starting from the last."""
        keys = images.samples[["nrt", "harp", "time"]].itertuples(index=False, name=None)
        frames = (Frame({}, nrt=bool(nrt), harp=harp, time=time) for nrt, harp, time in keys)
        images = images.where(np.array([not self._path(it).exists() for it in frames]))
        if not len(images):
            return
        advance = studio.progress("Extrapolating", len(images))
        regions = (replace(images, samples=it) for _, it in images.samples.groupby("region"))
        parallel = Parallel(studio.jobs, return_as="generator_unordered")
        for done in parallel(map(delayed(self._extrapolate_region), regions)):
            advance(done)

    def _extrapolate_region(self, images: ImageSet) -> int:
        for _ in self.of(images):
            pass
        return len(images)

    def _path(self, frame: Frame) -> Path:
        return self._folder / self._cubes.name(frame)

    def _above(self, frame: Frame, level: int) -> Layer:
        path = self._path(frame)
        if not (arrays := cached_arrays(path, [str(level), "pixel_size"])):
            save_arrays(arrays := _levels(self._cubes.of(frame)), path)
        return Layer(arrays[str(level)], float(arrays["pixel_size"]))


def _levels(cube: Cube) -> dict[str, Any]:
    levels = [it for it in range(1, LEVELS) if it * MEGAMETRES_PER_LEVEL <= cube.height]
    return {str(it): level_of(cube, it).values for it in levels} | {"pixel_size": cube.cell_size}
