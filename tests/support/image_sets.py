"""Small sets of vector magnetograms, laid out as collected ones are, and marked as simulated."""

import numpy as np
import pandas as pd

from flared.domain.magnetograms import VECTOR, Frame
from flared.domain.times import DAY, HOUR, parse_time
from flared.snapshot.images import ImageKey
from flared.sources.files.fits import joined, read_fits
from flared.store.images import ImageStore
from flared.train.images.sets import SAMPLES, SIMULATED
from tests.support.images import fits_path

START = parse_time("2014-01-01")

# Keys for --set that make a recipe quick.
QUICK = {
    "input.size": 32,
    "input.extrapolation": {"max_cells": 10_000, "steps": 2, "height": 15},
    "schedule": {"epochs": 8, "batch": 4, "learning_rate": 0.01},
}


def bipole(random, width=6.0, **keywords):
    """Two twisted spots, ``width`` pixels in radius. Only wide ones reach far up."""
    y, x = np.mgrid[-24:24, -32:32]
    angle = random.uniform(0, 2 * np.pi)
    west, north = 12 * np.cos(angle), 8 * np.sin(angle)
    br, bx, by = random.normal(0, 10, (3, *x.shape))
    for sign in (1, -1):
        dx, dy = (x - sign * west) / width, (y - sign * north) / width
        spot = 1500 * sign * np.exp(-(dx**2 + dy**2))
        br, bx, by = br + spot, bx + spot * (dx - 0.3 * dy), by + spot * (dy + 0.3 * dx)
    return Frame(dict(zip(VECTOR, np.float32([br, bx, -by]), strict=True)), **keywords)


def real_frame(name):
    return joined([read_fits(fits_path(name, it)) for it in VECTOR])


def write_set(folder, regions):
    """``regions`` are pairs of frames and whether they flare. One appears every three days."""
    store, rows = ImageStore(folder), []
    for harp, (frames, flares) in enumerate(regions, start=1):
        for number, frame in enumerate(frames):
            time = START + 3 * harp * DAY + number * HOUR
            for segment, values in frame.segments.items():
                store.add(ImageKey(False, harp, time, segment), values, time)
            place = {"latitude": 10.0, "longitude": 24.5 - 10 * number, "nrt": 0, "harp": harp}
            label = {"time": time, "region": harp, "peak_flux": 2e-5 * flares}
            rows.append({"issued_at": time + HOUR, "scope": "region", "noaa": ""} | place | label)
    pd.DataFrame(rows).to_parquet(folder / SAMPLES)
    (folder / SIMULATED).touch()
    return folder


def simulated_set(folder, count=30):
    """Every other region has wide spots, and flares."""
    random = np.random.default_rng(0)
    frames = [bipole(random, 3 + 4 * (it % 2) + random.random()) for it in range(count)]
    return write_set(folder, [([frame, frame], it % 2) for it, frame in enumerate(frames)])
