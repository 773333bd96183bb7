import json
import subprocess
import sys

import numpy as np
import pytest
from astropy.io import fits
from PIL import Image
from typer.testing import CliRunner

from flared.cli import app
from flared.domain.errors import ConfigError, DataError, FlaredError
from tests.support.fields import frame_of, twisted_region

QUICK = "--height", 8, "--steps", 5


def extrapolate(*arguments, output="cube.npz", env=None):
    command = ["extrapolate", *QUICK, *arguments, "--output", output]
    return CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False, env=env)


def field(path="cube.npz"):
    with np.load(path) as file:
        return file["b"]


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    """Simulated files without keywords: Br.fits, Bp.fits and Bt.fits, and again as 0, 1 and 2."""
    monkeypatch.chdir(tmp_path)
    segments = frame_of(twisted_region(layers=1)[:, 0, 4:-4]).segments
    for number, (name, values) in enumerate(segments.items()):
        fits.writeto(f"{name}.fits", values)
        fits.writeto(f"{number}.fits", values)
    return segments


@pytest.fixture
def sharp(real_data):
    folder = real_data / "magnetograms" / "fits" / "sharp_cea"
    return lambda record: sorted(folder.glob(f"*.{record}_TAI.B?.fits"))


def test_a_real_sharp_gives_a_cube_its_measures_and_a_picture(sharp):
    result = extrapolate(*sharp("6060.20151030_000000"), "--plot", "lines.png")
    assert field().shape == (3, 8, 50, 84)
    assert "84 x 50 x 8 cells of 1.456 Mm" in result.stdout
    assert "Current-weighted sine" in result.stdout
    assert "Free energy" in result.stdout
    red, _, blue = np.asarray(Image.open("lines.png").convert("RGB"), int).T
    assert (red - blue > 100).mean() > 0.003


def test_the_next_frame_starts_from_the_last_and_another_region_does_not(sharp):
    extrapolate(*sharp("6060.20151030_000000"))
    assert not extrapolate(*sharp("6060.20151030_001200"), "--previous", "cube.npz").stderr
    other = extrapolate(*sharp("2491.20130217_150000"), "--previous", "cube.npz")
    assert "does not match this patch" in other.stderr


def test_files_of_different_times_are_refused(sharp):
    with pytest.raises(DataError, match="different times"):
        extrapolate(*sharp("6060.20151030_000000")[:2], sharp("6060.20151030_001200")[2])


@pytest.mark.parametrize("names", ["Bp Br Bt", "Bt Bp Br", "0 1 2", "Bt 0 1"])
def test_files_go_by_their_names_and_else_by_their_order(images, names):
    extrapolate("Br.fits", "Bp.fits", "Bt.fits", output="expected.npz")
    extrapolate(*(f"{it}.fits" for it in names.split()))
    np.testing.assert_array_equal(field(), field("expected.npz"))
    np.testing.assert_array_equal(field()[2, 0], images["Br"])


def test_a_potential_field_has_no_free_energy_and_no_sine():
    result = extrapolate("0.fits", "1.fits", "2.fits", "--method", "potential", "--json")
    measures = json.loads(result.stdout)
    assert measures["shape"] == list(field().shape)
    assert abs(measures["free_energy"]) < 1e-6 * measures["energy"]
    assert "current_weighted_sine" not in measures


def test_holes_are_reported(images):
    images["Bp"][:, :4] = np.nan
    fits.writeto("Bp.fits", images["Bp"], overwrite=True)
    assert "10.00% of the pixels" in extrapolate("Br.fits", "Bp.fits", "Bt.fits").stderr
    assert np.isfinite(field()).all()


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        ("1 2 0", "0.fits as Br, 1.fits as Bp, 2.fits as Bt"),
        ("Br Bp By", "By.fits as minus Bt"),
        ("0 0 2", "given twice"),
        ("Br x.Br Bt", "same segment"),
        ("Br Bp short", "different sizes"),
        ("magnetogram Bp Bt", "is the magnetogram segment"),
        ("Br Bp absent", "cannot read absent.fits"),
    ],
)
def test_wrong_files_are_refused_with_the_reason(images, tmp_path, names, reason):
    fits.writeto("By.fits", -images["Bt"])
    fits.writeto("x.Br.fits", images["Br"])
    fits.writeto("short.fits", images["Bt"][1:])
    with pytest.raises(DataError, match=reason):
        extrapolate(*(f"{it}.fits" for it in names.split()))
    assert not (tmp_path / "cube.npz").exists()


@pytest.mark.parametrize(
    ("output", "reason"),
    [("Br.fits", "must end in .npz"), ("no/cube.npz", "no folder"), ("taken.npz", "cannot write")],
)
def test_a_bad_output_is_refused(tmp_path, output, reason):
    (tmp_path / "taken.npz").mkdir()
    with pytest.raises(FlaredError, match=reason):
        extrapolate("Br.fits", "Bp.fits", "Bt.fits", output=output)


@pytest.mark.parametrize("option", ["--method=linear", "--cell-size=nan", "--max-cells=1"])
def test_a_bad_option_is_refused(option):
    with pytest.raises(ConfigError, match=option[2:].partition("=")[0].replace("-", "_")):
        extrapolate("Br.fits", "Bp.fits", "Bt.fits", option)


def test_cuda_without_a_gpu_is_an_error():
    if pytest.importorskip("torch").cuda.is_available():
        pytest.skip("there is a GPU")
    with pytest.raises(ConfigError, match="found no GPU"):
        extrapolate("Br.fits", "Bp.fits", "Bt.fits", env={"FLARED_DEVICE": "cuda"})


def test_the_cpu_needs_no_torch(monkeypatch):
    monkeypatch.setenv("FLARED_DEVICE", "cpu")
    program = "import sys, flared.cli; flared.cli.app(standalone_mode=False); print(*sys.modules)"
    command = f"extrapolate Br.fits Bp.fits Bt.fits --output cube.npz {' '.join(map(str, QUICK))}"
    words = subprocess.check_output([sys.executable, "-c", program, *command.split()]).split()
    assert b"flared.represent.field.forcefree" in words
    assert b"torch" not in words
