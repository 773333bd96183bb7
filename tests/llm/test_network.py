"""The local network, on a tiny random Qwen2-VL."""

import json
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from flared.config.settings import Settings
from flared.domain.errors import ModelError
from flared.domain.targets import ALERT_TARGETS, FlareClass
from flared.forecast.lineup import load_model
from flared.models.llm.local import Blueprint
from flared.models.llm.manifest import Base, Lora
from flared.models.llm.prompts import EXPLANATION_TOKENS
from flared.models.llm.samples import Inputs
from tests.support.llm import noise

INPUTS = Inputs(frames=3)


def network_of(folder, adapter=None):
    base = Base(model=str(folder), image_size=56)
    return Blueprint(base, ("A", "B"), adapter, "cpu", remembered=6)()


def questions(*seeds):
    evidence = INPUTS.evidence([None if it is None else noise(it) for it in seeds])
    return [INPUTS.asked(evidence, FlareClass.parse(it)) for it in ("C1", "M5.5", "X1")]


def plainly(network, sample):
    logits = network.model(**network.processed(sample)).logits[0, -1]
    flare, none = logits[network.processor.tokenizer.convert_tokens_to_ids(["A", "B"])]
    return (flare - none).item()


def test_shared_work_gives_the_odds_of_plain_calls(tiny_qwen):
    network = network_of(tiny_qwen)
    # The first two differ in nothing but their pictures.
    swapped = replace(questions(0, 1, 2)[0], images=questions(3, 1, 4)[0].images)

    for samples in (
        [questions(0, 1, 2)[0], swapped],
        questions(0, 1, 2),
        questions(1, None, 3) + questions(1, 2, 3),
        questions(5)[:1],
        questions(5)[:1],
        questions(5),
    ):
        expected = [plainly(network, it) for it in samples]
        assert len({round(it, 3) for it in expected}) == len(samples)
        assert network.next_log_odds(samples) == pytest.approx(expected, abs=1e-4)


def test_the_next_cycle_sees_only_the_new_frame_and_does_not_reread_the_instruction(tiny_qwen):
    network, looks, read = network_of(tiny_qwen), [], []
    network.model.base_model.visual.register_forward_hook(lambda *seen: looks.append(1))

    network.next_log_odds(questions(0, 1, 2))
    network.model.get_decoder().register_forward_hook(lambda *seen: read.append(seen[-1][0].shape))
    network.next_log_odds(questions(1, 2, 3))

    assert len(looks) == 4
    whole = network.processed(questions(1, 2, 3)[1])["input_ids"].numel()
    [(_, once, _), (classes, each, _)] = read
    assert classes == 3
    assert once + each < whole - len(INPUTS.prompt.instruction)


def test_an_explanation_is_what_the_plain_base_model_writes(tiny_qwen):
    network, sample = network_of(tiny_qwen), questions(0, 1)[0]
    inputs = network.processed(sample)
    written = network.model.generate(**inputs, max_new_tokens=EXPLANATION_TOKENS, do_sample=False)
    expected = written[0, inputs["input_ids"].numel() :]
    network.adapt(Lora())
    for weights in (it for it in network.model.parameters() if it.requires_grad):
        weights.data.fill_(0.1)

    assert network.write(sample) == network.processor.decode(expected, skip_special_tokens=True)


def test_only_the_language_models_linear_layers_learn(tiny_qwen):
    network = network_of(tiny_qwen)

    network.adapt(Lora())

    learning = [name for name, it in network.model.named_parameters() if it.requires_grad]
    assert len(learning) == 2 * 7 * 2
    assert all(".language_model.layers." in it and ".lora_" in it for it in learning)


def test_an_adapter_that_does_not_fit_is_refused(tiny_qwen):
    from flared.train.llm.descent import adapter_weights

    network = network_of(tiny_qwen)
    network.adapt(Lora(rank=2))
    weights = adapter_weights(network)

    with pytest.raises(ModelError, match="does not fit the base model"):
        network_of(tiny_qwen, (Lora(rank=4), weights))
    with pytest.raises(ModelError, match="not a whole safetensors file"):
        network_of(tiny_qwen, (Lora(rank=2), weights[:-9]))
    with pytest.raises(ModelError, match="not a whole safetensors file"):
        network_of(tiny_qwen, (Lora(rank=2), b""))


def test_a_models_own_code_is_never_run(tiny_qwen, tmp_path):
    folder, mark = shutil.copytree(tiny_qwen, tmp_path / "model"), tmp_path / "ran"
    (folder / "own.py").write_text(f"open({str(mark)!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))

    with pytest.raises(ModelError, match="cannot load the base model"):
        network_of(folder)

    assert not mark.exists()


@pytest.mark.slow
def test_a_worker_over_its_stated_memory_gives_a_reason_and_no_forecast(
    tiny_qwen, context, tmp_path
):
    own = {"jw-flare": {"base_model": str(tiny_qwen), "memory": "250MB"}}
    settings = Settings(state_dir=tmp_path, models=own)

    with (
        closing(load_model("jw-flare", settings, context.registry, context.runtime)) as model,
        pytest.raises(ModelError, match="worker: used more than its 250 MB"),
    ):
        model.answer([[noise(0)]], ALERT_TARGETS)
