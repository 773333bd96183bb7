"""Folders that come from elsewhere, and the export that makes them."""

import numpy as np
import onnx
import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from flared import Targets, export_model
from flared.domain.errors import ConfigError, ModelError
from flared.forecast.issuing import issue
from flared.models.loading import open_folder
from flared.plugin.models import ModelContext
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime
from flared.testing import check_plugin, sample_snapshots
from flared.testing.samples import COMPLETE, sample_windows

KEYWORDS = ["R_VALUE", "MEANSHR"]
WINDOWS, LABELS = sample_windows(KEYWORDS)
TABLE = pd.DataFrame(WINDOWS[:, :, -1], columns=KEYWORDS)
SNAPSHOTS = sample_snapshots()
LIVE = SNAPSHOTS[COMPLETE].sharp(KEYWORDS)[:2, :, 0]


def answers(folder, case=COMPLETE):
    model = open_folder(folder, ModelContext(Registry.built_in(), Runtime("cpu")))
    return issue("", model, SNAPSHOTS[case], Targets.of(["M1"], ["0h-24h"])).probability.ravel()


def by_hand(folder, keywords="R_VALUE, MEANSHR", output="", dtype=np.float32, zipmap=True):
    features = TABLE.to_numpy(dtype)
    classifier = LogisticRegression().fit(features, LABELS * 1)
    graph = to_onnx(classifier, features[:1], options={"zipmap": zipmap}, target_opset=18)
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    (folder / "manifest.yaml").write_text(
        f"input: {{sharp: [{keywords}]}}\nrepresentation: vlt\n"
        f"outputs: [{{class: M1, window: 0h-24h, graph: model.onnx{output}}}]"
    )
    return classifier


@pytest.mark.parametrize("form", [{}, {"dtype": np.float64, "zipmap": False}])
def test_a_plain_conversion_is_served(folder, form):
    expected = by_hand(folder, **form).predict_proba(LIVE)[:, 1]
    assert answers(folder) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"keywords": "R_VALUE"}, r"takes samples shaped \(2,\)"),
        ({"keywords": "R_VALUE, R_VALUE"}, "list each keyword or band once"),
        ({"keywords": "R_VALUE, MEANSHEAR"}, "did you mean meanshr"),
        ({"output": ", column: 2"}, "the graph's are 0 to 1"),
    ],
)
def test_a_manifest_that_does_not_fit_its_graph_is_refused(folder, changes, message):
    by_hand(folder, **changes)
    with pytest.raises((ConfigError, ModelError), match=message):
        answers(folder)


def test_an_example_catches_inputs_in_the_wrong_order(folder):
    def with_example(keywords, values="R_VALUE: 3, MEANSHR: 28"):
        by_hand(folder, keywords, f", example: {known:.2f}")
        with (folder / "manifest.yaml").open("a") as manifest:
            manifest.write(f"\nexample: {{{values}}}")
        return answers(folder)

    known = by_hand(folder).predict_proba([[3, 28]])[0, 1]
    assert with_example("R_VALUE, MEANSHR").size == 2
    with pytest.raises(ModelError, match="check the order of the inputs"):
        with_example("MEANSHR, R_VALUE", "R_VALUE: 3, MEANSHR: 28")
    with pytest.raises(ConfigError, match="needs a value for each of R_VALUE, MEANSHR"):
        with_example("R_VALUE, MEANSHR", "R_VALUE: 3")


@pytest.mark.parametrize("preprocess", [["log"], []])
def test_the_check_notices_a_forgotten_logarithm(folder, preprocess):
    windows, labels = sample_windows(["USFLUX"])
    logs = pd.DataFrame({"USFLUX": np.log10(windows[:, 0, -1])})
    export_model(
        {"M1": LogisticRegression().fit(logs, labels)}, folder, logs, preprocess=preprocess
    )
    assert any("logarithm" in it.text for it in check_plugin(folder)) == (not preprocess)


def test_a_graph_cannot_read_a_file_outside_it(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    by_hand(folder)
    graph = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["": 18]>'
        "g (float[N, 2] x) => (float[N, 1] y) {y = MatMul(x, w)}"
    )
    graph.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros((2, 1), np.float32), "w"))
    onnx.save(graph, folder / "model.onnx")
    assert answers(folder).tolist() == [0, 0]
    onnx.save(graph, "model.onnx", save_as_external_data=True, location="other", size_threshold=0)
    (tmp_path / "model.onnx").replace(folder / "model.onnx")
    with pytest.raises(ModelError, match="with its weights inside"):
        answers(folder)


def test_an_export_binds_its_keywords_and_declines_when_one_is_missing(folder):
    forest = RandomForestClassifier(5, random_state=0).fit(TABLE, LABELS)
    assert export_model({"M1": forest}, folder, TABLE[KEYWORDS[::-1]]) < 1e-6
    expected = forest.predict_proba(pd.DataFrame(LIVE, columns=KEYWORDS))[:, 1]
    assert answers(folder) == pytest.approx(expected, abs=1e-5)
    assert not answers(folder, "gaps and a missing keyword").size

    manifest = folder / "manifest.yaml"
    manifest.write_text(manifest.read_text().replace("R_VALUE, MEANSHR", "MEANSHR, R_VALUE"))
    with pytest.raises(ModelError, match="was exported for the inputs R_VALUE MEANSHR"):
        answers(folder)


def test_an_export_that_differs_from_its_source_writes_nothing(tmp_path):
    classifier = LogisticRegression().fit(TABLE, LABELS * 1)
    unpatched = classifier.predict_proba
    classifier.predict_proba = lambda features: unpatched(features) / 2
    with pytest.raises(ModelError, match="differs from its source"):
        export_model({"M1": classifier}, tmp_path / "model", TABLE)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give keywords"),
        ({"keywords": ["R_VALUE"]}, "give rows of 1 keywords"),
        ({"keywords": KEYWORDS, "preprocess": ["zscore"]}, "steps that learn nothing"),
    ],
)
def test_an_export_never_guesses(tmp_path, options, message):
    classifier = LogisticRegression().fit(TABLE.to_numpy(), LABELS * 1)
    with pytest.raises(ModelError, match=message):
        export_model({"M1": classifier}, tmp_path / "model", TABLE.to_numpy(), **options)
