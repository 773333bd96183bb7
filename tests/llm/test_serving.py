"""The command line and the daemon, through each back end."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

from flared.config.loading import load_settings
from flared.models.llm.parameters import neutral_line_length, unsigned_flux
from tests.support.daemon import running_daemon, write_config
from tests.support.images import HARP_377, MAGNETOGRAMS, ImageUpstream, fits_path
from tests.support.llm import pictures_of, query_of
from tests.support.webhook import eventually

pytestmark = pytest.mark.usefixtures("real_data")

FRAMES = sorted((MAGNETOGRAMS / "jwflare_frames").glob("AR4419*.png"))
FITS = fits_path(HARP_377, "magnetogram")
BARE = "magnetograms, no adapter, uncalibrated"

# Importing torch fails, as it does without the extra.
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from flared.cli import main; main()"


def config_with(folder, **options):
    others = {it: {"enabled": False} for it in ("svm-vstat", "tsf-ts", "seminer")}
    return write_config(folder, models=others | {"jw-flare": options})


def predict_without_torch(config, *files):
    arguments = "--config", config, "predict", "--model", "jw-flare", "--json", *files
    command = [sys.executable, "-c", WITHOUT_TORCH, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def published(daemon):
    return [it for it in daemon.rows() if it["model"] == "jw-flare"]


def test_ready_frames_are_sent_as_given_and_fits_is_resampled(server, tmp_path):
    done = predict_without_torch(config_with(tmp_path, endpoint=server.url), *FRAMES[::-1], FITS)

    rows = json.loads(done.stdout)
    assert [(it["noaa"], it["class"], it["probability"], it["basis"]) for it in rows] == [
        (noaa, *it, BARE)
        for noaa in ("14419", "11158")
        for it in [("C1", 0.75), ("M5", 0.2), ("X1", 0.02)]
    ]
    assert [it["drivers"] for it in rows[::3]] == [None, "14 of 15 frames missing"]
    given = [np.asarray(Image.open(it).convert("L")) for it in FRAMES]
    np.testing.assert_array_equal(pictures_of(server.requests[0]), given)
    numbers = f"{neutral_line_length(given[-1])}. Unsigned flux: {unsigned_flux(given[-1])}."
    assert numbers in query_of(server.requests[0]).split("<image>")[-1]
    assert [it.shape for it in pictures_of(server.requests[-1])] == [(150, 150)]


def test_without_an_endpoint_the_missing_extra_is_named(tmp_path):
    done = predict_without_torch(config_with(tmp_path), *FRAMES)

    assert done.returncode == 1
    assert "needs torch; install flared's llm extra: pip install 'flared[llm]'" in done.stderr


def test_an_adapters_path_is_relative_to_the_file(tmp_path):
    settings = load_settings(config_with(tmp_path, adapter="models/own"))

    assert settings.models["jw-flare"].options == {"adapter": str(tmp_path / "models" / "own")}


@pytest.mark.slow
def test_the_daemon_publishes_through_an_endpoint_once_that_works(server, tmp_path):
    working, server.answer = server.answer, 401
    options = {"endpoint": server.url, "api_key": "${LLM_KEY}", "explain": True, "frames": 3}
    config = config_with(tmp_path, **options)
    secret = {"LLM_KEY": "sk-0123456789", "FLARED_FORECAST__EVERY": "3s"}

    with ImageUpstream() as jsoc, running_daemon(config, env=jsoc.env() | secret) as daemon:
        daemon.wait_for_log("jw-flare failed: the endpoint failed: HTTP 401; check api_key")
        daemon.wait_for(lambda: daemon.metric("flared_model_up", model="jw-flare") == [0])
        assert published(daemon) == []
        server.answer = working
        rows = daemon.wait_for(lambda: published(daemon))
        page = daemon.get("/").text

    assert [(it["harp"], it["probability"]) for it in rows] == [(1, 0.75), (1, 0.2), (1, 0.02)]
    assert rows[0]["basis"] == BARE
    assert "Model-written: Strong <b>opposite</b> fields meet." in rows[0]["drivers"]
    assert "Model-written: Strong &lt;b&gt;opposite&lt;/b&gt; fields meet." in page
    assert secret["LLM_KEY"] not in daemon.log


@pytest.mark.slow
def test_the_daemon_publishes_through_a_worker_that_alone_holds_torch(tiny_qwen, tmp_path):
    config = config_with(tmp_path, base_model=str(tiny_qwen), image_size=56, frames=2, explain=True)

    def has_torch(process):
        return "libtorch" in Path(f"/proc/{process.pid}/maps").read_text()

    with ImageUpstream() as jsoc, running_daemon(config, env=jsoc.env()) as daemon:
        rows = daemon.wait_for(lambda: published(daemon))
        [worker] = filter(has_torch, psutil.Process(daemon.process.pid).children(recursive=True))
        assert not has_torch(daemon.process)
        assert daemon.stop() == 0

    assert [(it["class"], it["basis"]) for it in rows] == [(it, BARE) for it in ("C1", "M5", "X1")]
    assert "Model-written: " in rows[0]["drivers"]
    eventually(lambda: not worker.is_running())
