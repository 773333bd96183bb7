"""The bundled adapter, on the real SmolVLM, which is downloaded on first use."""

import pytest

from flared.config.settings import Settings
from flared.forecast.lineup import enabled_models, load_model
from tests.support.daemon import running_daemon, write_config
from tests.support.images import ImageUpstream

NAME = "jw-flare-smol"


def test_it_is_off_by_default_and_its_card_needs_no_download(context, tmp_path):
    settings = Settings(state_dir=tmp_path)

    card = load_model(NAME, settings, context.registry, context.runtime).card

    assert not {NAME, "jw-flare"} & set(enabled_models(settings, context.registry))
    assert (card.calibrated, card.images.frames) == (True, 1)


@pytest.mark.slow
@pytest.mark.usefixtures("real_data")
def test_the_daemon_publishes_its_one_class_as_it_would_for_the_file(tmp_path):
    pytest.importorskip("peft")
    config = write_config(tmp_path, models={NAME: {"enabled": True}})

    with ImageUpstream() as jsoc, running_daemon(config, env=jsoc.env()) as daemon:

        def published():
            if "cannot load the base model" in daemon.log:
                pytest.skip("SmolVLM cannot be downloaded")
            return [it for it in daemon.rows() if it["model"] == NAME]

        [row] = daemon.wait_for(published)

    assert (row["class"], row["basis"]) == ("C1", "magnetograms")
    assert row["probability"] == pytest.approx(0.2655, abs=2e-3)
