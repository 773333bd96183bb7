import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.support.llm import ChatServer, write_tiny_qwen


@pytest.fixture
def server():
    with ChatServer() as served:
        yield served


@pytest.fixture(scope="session")
def tiny_qwen(tmp_path_factory):
    pytest.importorskip("peft")
    return write_tiny_qwen(tmp_path_factory.mktemp("tiny-qwen"))


@pytest.fixture(scope="session")
def patches(tmp_path_factory):
    """Simulated: 20 regions of 4 hourly frames. Each fourth region is bright, and flares."""
    random, rows = np.random.default_rng(0), []
    for region in range(20):
        flares = region % 4 == 1
        for hour in range(4):
            png = io.BytesIO()
            grey = random.integers(100, 156, (64, 64), np.uint8) + np.uint8(90 * flares)
            Image.fromarray(grey).save(png, "PNG")
            time = pd.Timestamp("2026-01-01", tz="UTC") + pd.Timedelta(hours=72 * region + hour)
            rows.append((time, 14000 + region, 10, 0.0, "C3.0" * flares, png.getvalue()))
    path = tmp_path_factory.mktemp("patches") / "patches.parquet"
    columns = ["time", "noaa_ar", "lat", "lon", "max_class_24h", "png"]
    pd.DataFrame(rows, columns=columns).to_parquet(path)
    return path
