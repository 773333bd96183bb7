import shutil

import pytest

from flared.domain.targets import Targets
from flared.models.loading import open_folder
from flared.represent.field.cube import Cube
from tests.support.daemon import running_daemon, write_config
from tests.support.image_sets import real_frame
from tests.support.images import HARP_377, ImageUpstream


@pytest.mark.slow
def test_the_daemon_publishes_an_exported_cnns_forecast_from_an_extrapolated_layer(
    real_data, trained, context, tmp_path
):
    (absent := tmp_path / "absent").mkdir()
    for library in ("torch", "torchvision", "sklearn"):
        (absent / f"{library}.py").write_text(f"raise ImportError('serving imported {library}')")
    shutil.copytree(trained, tmp_path / "plugins" / trained.name)
    config = write_config(tmp_path, plugin_dirs=["plugins"], models={"cnn-los": {"enabled": True}})

    with (
        ImageUpstream(longitudes=(10, 50)) as jsoc,
        running_daemon(config, env=jsoc.env() | {"PYTHONPATH": str(absent)}) as daemon,
    ):
        daemon.wait_until_ready()

        def rows_of(model):
            return [it for it in daemon.rows() if it["model"] == model]

        [row] = daemon.wait_for(lambda: rows_of(trained.name), "the CNN's forecast")
        daemon.wait_for(lambda: len(rows_of("cnn-los")) == 2, "the bundled CNN's forecasts")
        published = daemon.metric("flared_region_probability", model=trained.name)
        assert daemon.stop() == 0

    direct = open_folder(trained, context).answer(
        [[real_frame(HARP_377)]], Targets.of(["M1"], ["0h-24h"])
    )
    assert (row["harp"], row["class"], row["basis"]) == (1, "M1", "extrapolated-field+simulated")
    assert [row["probability"], *published] == pytest.approx(
        [direct.probability.item()] * 2, abs=1e-4
    )
    assert {it for harp, _, it in jsoc.downloads() if harp == 2} == {"magnetogram"}
    [cube] = (tmp_path / "state").rglob("*-nrt-1.*.npz")
    assert Cube.load(cube).height > 7.2
    assert "serving imported" not in daemon.log
