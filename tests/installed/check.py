"""flared as a user installs it: outside the checkout, and with no extra. It needs a package index.

``make test-wheel`` runs this file; pytest does not collect it otherwise.
"""

import subprocess
import sys
import venv

import pytest

from tests.support import ROOT, SHARED_DATA
from tests.support.daemon import running_daemon, write_config
from tests.support.images import HARP_377, ImageUpstream, fits_path

pytestmark = pytest.mark.timeout(900)


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    return folder / "bin"


@pytest.fixture(scope="module", params=["wheel", "git"])
def flared(request, environment, tmp_path_factory):
    """The installed command. Git gives the last commit, and the wheel the working tree."""
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        folder = tmp_path_factory.mktemp("dist")
        built = run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, ROOT)
        assert built.returncode == 0, built.stderr
        [source] = folder.glob("*.whl")
    pip = environment / "pip"
    installed = run(pip, "install", "--constraint", ROOT / "constraints.txt", source)
    assert installed.returncode == 0, installed.stderr
    yield environment / "flared"
    run(pip, "uninstall", "--yes", "flared")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


def test_it_has_no_torch(flared):
    assert "No module named 'torch'" in run(flared.with_name("python"), "-c", "import torch").stderr


def test_the_demo_forecasts_alerts_and_serves_its_page(flared, tmp_path):
    with running_daemon(write_config(tmp_path), program=[flared], command=["demo"]) as demo:
        demo.wait_for_log("M5 flare")
        bundled = {"consensus", "svm-vstat", "tsf-ts", "seminer"}
        demo.wait_for(lambda: {it["model"] for it in demo.rows()} == bundled)

        assert "simulated" in demo.get("/").text.lower()
        assert demo.get("/static/theme.css").ok
        assert demo.stop() == 0


@pytest.mark.usefixtures("real_data")
def test_the_daemon_serves_the_bundled_cnn(flared, tmp_path):
    config = write_config(tmp_path, models={"cnn-los": {"enabled": True}})

    with (
        ImageUpstream() as jsoc,
        running_daemon(config, program=[flared], env=jsoc.env()) as daemon,
    ):
        daemon.wait_until_ready()
        daemon.wait_for(lambda: {"consensus", "cnn-los"} <= {it["model"] for it in daemon.rows()})

        assert "14401" in daemon.get("/").text


def test_the_service_and_monitoring_files_can_be_had(flared, tmp_path):
    assert run(flared, "files", "copy").returncode == 0

    for name in (
        "config.yaml",
        "systemd/flared.service",
        "monitoring/prometheus/rules/health.yml",
        "monitoring/grafana/dashboards/forecasts.json",
        "plugins/logistic/M1.onnx",
    ):
        assert (tmp_path / "copy" / name).read_bytes() == (ROOT / name).read_bytes()


PATCHES = SHARED_DATA / "magnetograms" / "ar_patches_2026.parquet"


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize(
    ("extra", "arguments"),
    [
        ("images", ["train", "cnn-los", "--data", PATCHES]),
        ("llm", ["train", "jw-flare", "--data", PATCHES]),
        ("llm", ["predict", "--model", "jw-flare", fits_path(HARP_377, "magnetogram")]),
        ("research", ["train", "lstm-ts", "--data", SHARED_DATA / "april-2026"]),
    ],
)
def test_a_command_that_needs_an_extra_names_it(flared, extra, arguments):
    done = run(flared, *arguments)

    assert done.returncode == 1
    assert f"flared[{extra}]" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.usefixtures("real_data")
def test_files_are_read_with_no_extra(flared):
    vector = [fits_path("2491.20130217_150000", it) for it in ("Br", "Bp", "Bt")]
    whole_disk = min((SHARED_DATA / "magnetograms" / "fits" / "full_disk").iterdir())

    for arguments in (
        ["import", min((SHARED_DATA / "wire").rglob("*avg1m_g16*.nc"))],
        ["extrapolate", *vector, "--output", "cube.npz"],
        ["predict", "--model", "cnn-los", "--position", "S18W19", whole_disk],
    ):
        done = run(flared, *arguments)
        assert done.returncode == 0, done.stderr
