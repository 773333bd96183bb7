"""A training set of images: a folder that ``flared collect`` wrote, or a table of patches."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from PIL import Image

from flared.domain.arrays import Floats, Mask
from flared.domain.errors import DataError
from flared.domain.magnetograms import (
    LINE_OF_SIGHT,
    MEGAMETRES_PER_DEGREE,
    Frame,
    Frames,
    ImageNeed,
)
from flared.domain.targets import NEXT_DAY, FlareClass
from flared.represent.views import View
from flared.snapshot.images import ImageFolder, in_step

SAMPLES = "samples.parquet"
# In a collected folder, this file says that its images are not the Sun's.
SIMULATED = "SIMULATED"

# What a table's patches show. Its clip and blur make a SHARP look like them.
PATCH_VIEW = View(size=64, pixel_size=0.3 * MEGAMETRES_PER_DEGREE, clip=250, blur=0.6)
_PATCH_COLUMNS = ["time", "noaa_ar", "lat", "lon", "max_class_24h", "png"]


@dataclass(frozen=True)
class ImageSet:
    """Labelled samples, in order of time.

    Attributes:
        samples: The columns of ``Snapshot.regions``; ``time``, that of the sample's newest image;
            ``region``, which all the samples of one region share; and ``peak_flux``, that of its
            strongest flare in the day after ``issued_at``, or 0.
        view: The one scale that its images have, if they are not SHARPs at full resolution.
    """

    samples: pd.DataFrame
    _read: Callable[[pd.Series, ImageNeed], Frames]
    view: View | None = None
    simulated: bool = False

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            if not path.is_dir():
                return cls(*_patches(path), PATCH_VIEW)
            samples = pd.read_parquet(path / SAMPLES)
        except (OSError, ValueError) as error:
            raise DataError(
                f"{path} is neither a folder that `flared collect` wrote nor a Parquet table with "
                f"the columns {', '.join(_PATCH_COLUMNS)}"
            ) from error
        read = partial(_collected, ImageFolder(path))
        return cls(_labelled(samples), read, simulated=(path / SIMULATED).exists())

    def __len__(self) -> int:
        return len(self.samples)

    def sequence(self, row: int, need: ImageNeed) -> Frames:
        """As ``Snapshot.sequences`` gives it. It is empty if the newest frame is missing."""
        return self._read(self.samples.iloc[row], need)

    def labels(self, flare_class: FlareClass) -> Floats:
        return (self.samples["peak_flux"].to_numpy() >= flare_class.flux).astype(np.float64)

    def where(self, kept: Mask | pd.Series) -> Self:
        return replace(self, samples=self.samples[kept].reset_index(drop=True))

    def split(self, at: int) -> tuple[Self, Self]:
        """Before and from a time, sharing no region and no outcome.

        A region belongs to the side on which it first appears.
        """
        issued_at = self.samples["issued_at"]
        first_seen = issued_at.groupby(self.samples["region"]).transform("min")
        return self.where(issued_at + NEXT_DAY.end <= at), self.where(first_seen >= at)


def _labelled(samples: pd.DataFrame) -> pd.DataFrame:
    return samples.dropna(subset="peak_flux").sort_values(["time", "region"], ignore_index=True)


def _collected(folder: ImageFolder, sample: pd.Series, need: ImageNeed) -> Frames:
    held = folder.held(bool(sample["nrt"]), int(sample["harp"]))
    frames = folder.sequence(sample, {it.time for it in held if it.time <= sample["time"]}, need)
    return frames if frames and frames[-1] and frames[-1].time == sample["time"] else []


def _patches(path: Path) -> tuple[pd.DataFrame, Callable[[pd.Series, ImageNeed], Frames]]:
    table = pd.read_parquet(path, columns=_PATCH_COLUMNS)
    time = table["time"].dt.as_unit("s").astype("int64")
    fluxes = {it: FlareClass.parse(it).flux for it in table["max_class_24h"].dropna() if it}
    samples = pd.DataFrame(
        {
            "issued_at": time,
            "scope": "region",
            "nrt": 0,
            "harp": 0,
            "noaa": table["noaa_ar"].astype(str),
            "latitude": table["lat"].astype(float),
            "longitude": table["lon"],
            "time": time,
            "region": table["noaa_ar"],
            "peak_flux": table["max_class_24h"].map(fluxes | {"": 0.0}),
        }
    )
    pictures: dict[int, dict[int, bytes]] = {}
    for region, at, png in zip(table["noaa_ar"], time, table["png"], strict=True):
        pictures.setdefault(region, {})[at] = png
    return _labelled(samples), partial(_patch_frames, pictures)


def _patch_frames(
    pictures: dict[int, dict[int, bytes]], sample: pd.Series, need: ImageNeed
) -> Frames:
    if need.segments != (LINE_OF_SIGHT,):
        raise DataError(
            f"a table of patches holds only the line-of-sight field, not {', '.join(need.segments)}"
            "; get those with `flared collect`"
        )
    own = pictures[sample["region"]]

    def frame(time: int) -> Frame:
        grey = np.asarray(Image.open(io.BytesIO(own[time])), np.float32)
        return Frame(
            {LINE_OF_SIGHT: (grey[::-1] / 127.5 - 1) * PATCH_VIEW.clip},
            PATCH_VIEW.pixel_size,
            time,
            noaa=sample["noaa"],
            latitude=sample["latitude"],
            longitude=sample["longitude"],
        )

    times = in_step([it for it in own if it <= sample["time"]], need)
    return [None if it is None else frame(it) for it in times]
