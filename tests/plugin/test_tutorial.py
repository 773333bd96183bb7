"""The code in the manual, run as a reader would."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from flared.config.documents import read_yaml, validate
from flared.domain.targets import Targets
from flared.forecast.issuing import issue
from flared.forecast.lineup import chosen_models
from flared.models.manifest import ClassifierManifest
from flared.testing import check_plugin, sample_snapshots
from flared.testing.samples import COMPLETE, sample_windows
from tests.support import ROOT

MODEL, TEST, SKLEARN, TORCH = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.S
)
KEYWORDS = ["USFLUX", "TOTUSJH"]
SNAPSHOT = sample_snapshots()[COMPLETE]


@pytest.fixture(autouse=True)
def beside_the_plugins(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)


def served(name, classes, settings, registry):
    """A model's next-day answers for the sample's regions."""
    [model] = chosen_models([name], settings, registry).values()
    forecasts = issue(name, model, SNAPSHOT, Targets.of(classes, ["0h-24h"]))
    return forecasts.probability[forecasts.samples["scope"] == "region", :, 0]


def test_the_first_model_passes_its_test_and_answers(settings, registry):
    Path("plugins/persistence.py").write_text(MODEL)
    exec(f"{TEST}\ntest_the_contract()", {})
    # The sample's large region has had 14 flares in three days.
    assert served("persistence", ["C1"], settings, registry).ravel() == pytest.approx(
        [1 - np.exp(-14 / 3), 0, 0], abs=1e-6
    )


def test_the_check_names_the_line_that_ignores_a_gap():
    Path("plugins/persistence.py").write_text(MODEL.replace("region.flares is None", "False"))
    problem = check_plugin("plugins/persistence.py")[-1]
    assert problem.level == "problem"
    assert re.match(r"with SHARP data alone: TypeError.*persistence.py, line 9", problem.text)


def test_the_scikit_learn_recipe_serves_what_was_fitted(settings, registry):
    windows, labels = sample_windows(KEYWORDS[::-1])
    names = {"table": pd.DataFrame(windows[:, :, -1], columns=KEYWORDS[::-1]), "labels": labels * 1}
    exec(SKLEARN, names)
    live = pd.DataFrame(np.log10(SNAPSHOT.sharp(KEYWORDS)[:2, :, 0]), columns=KEYWORDS)
    expected = names["classifier"].predict_proba(live)[:, 1:]
    assert served("my-logistic", ["M1"], settings, registry) == pytest.approx(expected, abs=1e-5)


def test_the_torch_recipe_serves_what_was_fitted(settings, registry):
    torch = pytest.importorskip("torch", reason="needs torch: pip install 'flared[research]'")
    torch.manual_seed(0)
    names = {"windows": sample_windows(KEYWORDS)[0], "np": np}
    exec(TORCH, names)
    live = torch.tensor(np.log10(SNAPSHOT.sharp(KEYWORDS, 20)[:2]))
    # No class is served as likelier than a weaker one.
    expected = np.minimum.accumulate(names["network"](live).detach().numpy(), axis=1)
    assert served("my-network", ["C1", "M1"], settings, registry) == pytest.approx(
        expected, abs=1e-5
    )


def test_the_manifest_in_the_reference_is_valid(tmp_path):
    [text, *_] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text(), re.S)
    (path := tmp_path / "manifest.yaml").write_text(text)
    assert [it.column for it in validate(ClassifierManifest, read_yaml(path), path).outputs] == [
        0,
        1,
    ]
