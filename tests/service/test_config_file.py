"""The config.yaml at the repository's root."""

import os

from pydantic import BaseModel

from flared.config.documents import read_yaml
from flared.config.loading import load_settings
from flared.config.settings import Settings
from tests.support import ROOT

EXAMPLE = ROOT / "config.yaml"


def keys(section, prefix=""):
    for name, value in section:
        if isinstance(value, BaseModel):
            yield from keys(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}"


def test_it_holds_the_defaults(monkeypatch):
    for name in [it for it in os.environ if it.startswith("FLARED_")]:
        monkeypatch.delenv(name)
    defaults = load_settings().model_copy(update={"plugin_dirs": [ROOT / "plugins"]})
    assert load_settings(EXAMPLE).model_dump() == defaults.model_dump()


def test_it_and_the_reference_have_every_key():
    document, reference = read_yaml(EXAMPLE), (ROOT / "docs" / "configuration.md").read_text()
    assert "state_dir" not in document, "the service must keep its own default"
    for key in keys(Settings(state_dir=ROOT)):
        assert f"`{key}`" in reference
        section = document | {"state_dir": None}
        for part in key.split("."):
            assert part in section, f"config.yaml lacks {key}"
            section = section[part]
