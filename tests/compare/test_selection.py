from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from flared.compare.selection.ensemble import ensemble_weights, wins
from flared.compare.selection.rankings import by_distance, by_information, by_mrmr
from flared.compare.selection.report import write_report
from flared.compare.selection.selecting import candidates, select
from flared.domain.errors import ConfigError, DataError, ModelError
from flared.domain.times import parse_time
from flared.train.classifier import ClassifierTrainer
from flared.train.recipe import load_recipe
from flared.train.training import GAP
from flared.train.workshop import Workshop
from tests.support.sweeping import recipe, simulated_partition


def curves(**by_method):
    rows = [
        {"method": method, "classifier": "c", "size": size, "tss": tss}
        for method, curve in by_method.items()
        for size, tss in enumerate(curve, 1)
    ]
    return pd.DataFrame(rows)


def test_only_mrmr_passes_over_a_copy():
    data = simulated_partition(1, np.random.default_rng(0), 5000)
    rescaled = data.windows * np.array([1, 1e-3, 1e6, 1e20], np.float32)[:, None]
    for rank in (by_information, by_distance):
        assert rank(rescaled, data.flaring).tolist() in ([0, 1, 2, 3], [1, 0, 2, 3])
    assert by_mrmr(rescaled, data.flaring).tolist() in ([0, 2, 3, 1], [1, 2, 3, 0])


def test_the_weights_are_algorithm_ones():
    table = curves(a=[0.2, 0.6, 0.7], b=[0.5, 0.4, 0.1])
    weights = ensemble_weights(table, {"a": "XYZ", "b": "ZXY"})
    by_hand = {
        "Z": 0.6 * 0.7 + 0.4 * 0.4,
        "X": 0.6 * 0.6 + 0.4 * 0.25,
        "Y": 0.6 * 0.65 + 0.4 * 0.1,
    }
    assert weights.to_dict() == pytest.approx(by_hand)
    assert list(weights.index) == list(by_hand)


def test_a_method_worse_than_chance_adds_no_weight():
    weights = ensemble_weights(curves(a=[-0.1, -0.9]), {"a": "YX"})
    assert list(weights.items()) == [("Y", 0), ("X", 0)]


def test_wins_count_sizes_and_no_ties():
    table = wins(curves(a=[0.2, 0.6, 0.7, 0.5], b=[0.5, 0.4, 0.1, 0.5]))
    assert table.to_dict("index") == {"a": {"a": 0, "b": 2}, "b": {"a": 1, "b": 0}}


def test_the_last_partition_has_no_part_in_the_choice(sweep, pairs, context):
    wanted = recipe().input
    chosen = select([recipe()], wanted, pairs, None, sweep, context)
    test = pairs[-1].test
    scrambled = replace(pairs[-1], test=replace(test, windows=-test.windows))
    again = select([recipe()], wanted, [pairs[0], scrambled], None, sweep, context)
    assert again.keywords == chosen.keywords
    pd.testing.assert_series_equal(again.weights, chosen.weights)
    assert again.held_out["tss"].max() < chosen.held_out["tss"].min()
    assert chosen.until + GAP <= test.issued_at[0]


def test_a_recipe_names_the_result_and_its_model_holds_the_keywords(
    sweep, pairs, context, storm, tmp_path
):
    chosen = select([recipe()], recipe().input, pairs, 2, sweep, context)
    write_report(chosen, tmp_path)
    (tmp_path / "few.yaml").write_text(
        "input: {sharp: keywords.yaml}\npreprocess: arcsinh\nrepresentation: vlt\n"
        "estimator: lr\nclasses: [C1]\n"
    )
    few = load_recipe(str(tmp_path / "few.yaml"))
    assert few.selected_until == chosen.until
    times = np.arange(parse_time("2013-10-20"), parse_time("2013-11-10"), 30_000)
    trainer = ClassifierTrainer(few, Workshop(storm.observations, context), times)
    assert trainer.fit(0, times[-1]).manifest.input.sharp == chosen.keywords
    assert len(chosen.keywords) == 2
    (tmp_path / "keywords.yaml").unlink()
    with pytest.raises(ConfigError, match="there is no file"):
        load_recipe(str(tmp_path / "few.yaml"))


def test_what_cannot_be_selected_is_refused(sweep, pairs, context):
    with pytest.raises(DataError, match="three partitions"):
        select([recipe()], recipe().input, pairs[:1], None, sweep, context)
    with pytest.raises(ModelError, match="the weights need every fit"):
        select([recipe("no-such")], recipe().input, pairs, None, sweep, context)
    with pytest.raises(ConfigError, match="did you mean usflux"):
        candidates([recipe()], ["usflx", "totpot"], None)
    with pytest.raises(ConfigError, match="4 keywords"):
        candidates([recipe()], [], 5)
