"""The back end for OpenAI-compatible servers."""

import math
import traceback
from dataclasses import replace

import numpy as np
import pytest

from flared.config.settings import Settings
from flared.domain.errors import ConfigError, ModelError
from flared.domain.targets import Targets
from flared.forecast.lineup import load_model
from flared.models.folder import ModelFolder
from flared.models.llm.manifest import PEFT_CONFIG, WEIGHTS, LlmManifest, served_name
from flared.models.llm.samples import Inputs
from flared.plugin.limits import Limits
from tests.support import DEAD_URL
from tests.support.llm import DRIP, HANG, by_class, completion, noise, pictures_of, query_of

TARGETS = Targets.of(["C1", "M1", "M5", "X1"], ["0h-24h", "24h-48h"])
C1 = Targets.of(["C1"], ["0h-24h"])
FRAMES = [noise(0), noise(1)]
KEY = "sk-0123456789"
ADAPTER_NAME = served_name(b"weights")


@pytest.fixture
def model(server, context, tmp_path):
    def load(**options):
        own = {"jw-flare": {"endpoint": server.url} | options}
        settings = Settings(state_dir=tmp_path, models=own)
        return load_model("jw-flare", settings, context.registry, context.runtime)

    return load


@pytest.fixture
def adapter(tmp_path):
    def write(classes=None, **base):
        classes = classes or {"C1": {"slope": 0.5, "intercept": -2}}
        manifest = LlmManifest(
            base=base,
            lora={},
            inputs=Inputs(frames=2),
            classes=classes,
            calibrated=all(classes.values()),
        )
        ModelFolder(manifest, {WEIGHTS: b"weights", PEFT_CONFIG: b"{}"}, {}).write(tmp_path / "own")
        return str(tmp_path / "own")

    return write


def test_a_bare_endpoint_gives_the_raw_ratio_of_the_papers_classes_for_the_next_day(model, server):
    bare = model()

    answers = bare.answer([[None] * 13 + FRAMES], TARGETS)

    expected = [[0.75, np.nan], [np.nan] * 2, [0.2, np.nan], [0.02, np.nan]]
    np.testing.assert_allclose(answers.probability[0], expected)
    assert answers.basis == "magnetograms, no adapter, uncalibrated"
    assert answers.drivers == [["13 of 15 frames missing"]]
    assert not bare.card.calibrated
    assert [it.shape for it in pictures_of(server.requests[0])] == [(150, 150)] * 2
    assert len({query_of(it).split("Will it")[0] for it in server.requests}) == 1


def test_nothing_is_asked_for_windows_that_it_cannot_answer(model, server):
    answers = model().answer([FRAMES], Targets.of(["C1"], ["2h-26h"]))

    assert np.isnan(answers.probability).all()
    assert server.requests == []


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        ({"A": 0.3, " A": 0.3, " B": 0.2, "Ah": 0.1}, 0.75),
        ({"The": 0.6, "B": 0.3, "A": 0.1}, 0.25),
        ({"A": 0.9, "The": 0.05, "It": 0.01}, 0.9 / 0.91),
        ({"B": 0.98, "The": 0.015}, 0.005 / 0.985),
        ({"A": 1.0}, 1),
    ],
)
def test_the_ratio_comes_from_the_listed_tokens(model, server, shares, expected):
    server.answer = completion(shares)

    assert model().answer([FRAMES], C1).probability.item() == pytest.approx(expected)


def with_logprob(value):
    document = completion({"A": 0.5, "B": 0.5})
    document["choices"][0]["logprobs"]["content"][0]["top_logprobs"][0]["logprob"] = value
    return document


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (completion({"Sorry": 0.9, "I": 0.05}, "Sorry"), "neither A nor B"),
        (completion({"Sorry": 0.9, "A": 0.001}, "Sorry"), "neither A nor B"),
        (completion(), "no log-probabilities"),
        (
            {"choices": [{"logprobs": {"content": [{"token": "A", "logprob": -0.1}]}}]},
            "no log-probabilities",
        ),
        (with_logprob(math.nan), "not a chat completion"),
        (with_logprob(900), "not a chat completion"),
        ({"choices": []}, "not a chat completion"),
        ({"error": KEY}, "not a chat completion"),
        (b"<html>", "not a chat completion"),
        (b"[" * 100_000, "not a chat completion"),
        (lambda request: b" " * 33_000_000, "over the limit"),
        (400, "HTTP 400; it must allow log-probabilities"),
        (401, "HTTP 401; check api_key"),
        (500, "HTTP 500"),
        (HANG, "did not answer within 1s"),
        (DRIP, "did not answer within 1s"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_bad_answer_gives_a_reason_and_no_forecast(model, server, answer, reason):
    server.answer, deadline = answer, "1s" if answer in (HANG, DRIP) else "1m"

    with pytest.raises(ModelError, match=reason) as failure:
        model(deadline=deadline, api_key=KEY).answer([FRAMES], C1)

    assert KEY not in "".join(traceback.format_exception(failure.value))


def test_a_server_that_is_down_is_not_named_with_its_secrets(model):
    with pytest.raises(ModelError, match="cannot be reached: Connection refused") as failure:
        model(endpoint=f"{DEAD_URL}/v1?key={KEY}").answer([FRAMES], C1)

    assert KEY not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize("ending", ["", "/v1/", "/v1/chat/completions"])
def test_an_address_works_however_it_is_typed(model, server, ending):
    typed = model(endpoint=server.url.removesuffix("/v1") + ending)

    assert typed.answer([FRAMES], C1).probability.item() == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("listed", "options", "name"),
    [
        (["only"], {}, "only"),
        ([], {}, "Qwen/Qwen2-VL-7B-Instruct"),
        (["other", "Qwen/Qwen2-VL-7B-Instruct"], {}, "Qwen/Qwen2-VL-7B-Instruct"),
        (["one", "two"], {"served_as": "two"}, "two"),
    ],
)
def test_which_model_is_asked(model, server, listed, options, name):
    server.models = listed

    model(**options).answer([FRAMES], C1)

    assert server.requests[0]["model"] == name


def test_among_several_models_none_is_guessed(model, server):
    server.models = "one", "two"

    with pytest.raises(ModelError, match="serves one, two; choose one with served_as"):
        model().answer([FRAMES], C1)


def test_the_key_may_be_a_credential_and_other_workers_do_not_get_it(
    model, server, tmp_path, monkeypatch
):
    (tmp_path / "LLM_KEY").write_text(f"{KEY}\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    monkeypatch.setenv("LLM_KEY", "overridden")
    keyed = model(api_key="${LLM_KEY}")

    keyed.answer([FRAMES], C1)

    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in repr(keyed)
    settings = Settings(state_dir=tmp_path, models={"jw-flare": {"api_key": "${LLM_KEY}"}})
    assert "LLM_KEY" in Limits.of("a-drop-in", settings).hidden


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"api_key": f"{KEY}\nHost: x"}, "api_key: use printable ASCII"),
        ({"api_key": "${NO_SUCH_KEY}"}, "NO_SUCH_KEY is not set"),
        ({"endpoint": f"host/{KEY}"}, "endpoint: write a full address"),
        ({"endpoint": None, "served_as": "x"}, "are for an endpoint"),
        ({"apikey": KEY}, "did you mean api_key"),
        ({"adapter": "x", "frames": 3}, "folder fixes frames"),
        ({"adapter": "/no/such/folder"}, "cannot read"),
        ({"regions": 0}, "regions: 0"),
    ],
)
def test_a_wrong_option_is_named(model, options, reason):
    with pytest.raises(ConfigError, match=reason) as failure:
        model(**options)

    assert KEY not in str(failure.value)


def test_an_adapter_that_is_served_is_calibrated_and_answers_only_its_classes(
    model, server, adapter
):
    server.models = "base", ADAPTER_NAME
    tuned = model(adapter=adapter())

    answers = tuned.answer([FRAMES], TARGETS)

    assert answers.probability[0, 0, 0] == pytest.approx(1 / (1 + math.exp(2) / math.sqrt(3)))
    assert np.isfinite(answers.probability).sum() == 1
    assert (answers.basis, tuned.card.calibrated) == ("magnetograms", True)
    assert [it["model"] for it in server.requests] == [ADAPTER_NAME]


@pytest.mark.parametrize(
    ("listed", "answering"),
    [([], ADAPTER_NAME), (["base"], ADAPTER_NAME), ([ADAPTER_NAME], "base")],
)
def test_an_endpoint_must_show_that_it_serves_the_adapter(
    model, server, adapter, listed, answering
):
    server.models, server.answer = listed, lambda it: by_class(it) | {"model": answering}

    with pytest.raises(ModelError, match=f"does not serve this adapter as {ADAPTER_NAME}"):
        model(adapter=adapter()).answer([FRAMES], C1)


@pytest.mark.parametrize(
    ("base", "options", "basis"),
    [
        ({}, {"served_as": "base"}, "magnetograms, no adapter, uncalibrated"),
        ({"image_size": 128}, {}, "magnetograms, uncalibrated"),
    ],
)
def test_a_calibration_is_not_applied_where_it_may_not_hold(
    model, server, adapter, base, options, basis
):
    server.models = "base", ADAPTER_NAME
    tuned = model(adapter=adapter(**base), **options)

    answers = tuned.answer([FRAMES], C1)

    assert answers.probability.item() == pytest.approx(0.75)
    assert (answers.basis, tuned.card.calibrated) == (basis, False)


def test_a_partial_calibration_is_stated(model, server, adapter):
    server.models = [ADAPTER_NAME]
    folder = adapter({"C1": {"slope": 1, "intercept": -1}, "X1": None})

    answers = model(adapter=folder).answer([FRAMES], TARGETS)

    assert answers.probability[0, 3, 0] == pytest.approx(0.02)
    assert answers.basis == "magnetograms, uncalibrated"
    assert answers.drivers == [["calibrated only for C1"]]


def test_an_explanation_is_one_marked_line_of_bounded_length(model, server):
    explaining = model(explain=True, frames=2)
    [[words]] = explaining.answer([FRAMES], C1).drivers
    assert words == "Model-written: Strong <b>opposite</b> fields meet. [2J"

    server.answer = completion({"A": 0.5, "B": 0.5}, "word " * 5000)
    [[words]] = explaining.answer([FRAMES], C1).drivers
    assert 700 < len(words) < 800


def test_a_forecast_outlives_its_explanation(model, server):
    server.answer = lambda request: by_class(request) if request.get("logprobs") else 500

    answers = model(explain=True, frames=2).answer([FRAMES], C1)

    assert answers.probability.item() == pytest.approx(0.75)
    assert answers.drivers == [["no explanation: the endpoint failed: HTTP 500"]]


def test_the_card_asks_for_the_top_regions_on_a_slower_schedule(model):
    usual, own = model().card, model(regions=5, every="3h", frames=1).card

    assert (usual.every, usual.images.frames, usual.images.cadence) == (3600, 15, 720)
    assert (own.every, own.images) == (10800, replace(usual.images, regions=5, frames=1))
    assert usual.version != own.version
