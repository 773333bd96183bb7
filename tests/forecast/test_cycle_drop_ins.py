"""Drop-in models in the live cycle: versions, failures and promotion."""

from contextlib import ExitStack

import pytest

from flared.config.settings import Settings
from flared.domain.errors import ConfigError
from flared.domain.rows import row_dicts
from flared.forecast.cycle import Forecaster
from flared.plugin.dropins import DropIns
from flared.plugin.registry import Registry
from flared.service.current import official_forecast
from tests.support.plugins import drop, drop_model

EVERY = 10
CALIBRATED = "calibrated = True"


class Live:
    """The daemon's forecasting, with each cycle called by hand."""

    def __init__(self, state, clock, folder):
        self.folder, self._state, self._clock = folder, state, clock
        self.resources = ExitStack()

    def start(self, official="consensus", **models):
        self.resources.close()
        off = {it: {"enabled": False} for it in Registry.built_in().names("models")}
        settings = Settings(
            state_dir=self._state.folder,
            plugin_dirs=[self.folder],
            device="cpu",
            forecast={"every": f"{EVERY}s", "official": official},
            models=off | models,
        )
        self.drop_ins = self.resources.enter_context(DropIns(settings))
        self.drop_ins.watch()
        self.drop_ins.settle(60)
        self.forecaster = Forecaster(settings, Registry.built_in(self.drop_ins), self._state)

    def cycle(self, timeout=None):
        self._clock.now += EVERY
        self.drop_ins.scan()
        self.drop_ins.settle(60)
        self.last = self.forecaster.issue_official()
        self.unfinished = self.forecaster.issue_shadows(self.last, timeout)
        return {
            it.model: it for it in self._state.forecasts.latest(self._clock.now, self._clock.now)
        }

    def answer(self, name="mine"):
        forecasts = self.cycle().get(name)
        return forecasts and (forecasts.probability.max(), forecasts.version)


@pytest.fixture
def live(state, clock, tmp_path):
    live = Live(state, clock, tmp_path / "plugins")
    with live.resources:
        yield live


@pytest.mark.slow
def test_the_last_good_version_serves_through_broken_ones_and_a_restart(live, caplog):
    live.start()
    path = drop_model(live.folder, "mine", "0.25")
    good = live.answer()
    assert good[0] == 0.25

    path.write_text(path.read_text()[:200] + "(")
    assert live.answer() == good
    assert "plugin mine cannot be loaded; its last good version stays" in caplog.text
    drop_model(live.folder, "mine", "1.7")
    assert live.answer() == good
    assert f"version {good[1]} stays, as the new one fails: it gave 1.7" in caplog.text
    live.start()
    assert live.answer() == good
    assert live.forecaster.errors["mine"] is None

    drop_model(live.folder, "mine", "0.5")
    mended = live.answer()
    assert mended[0] == 0.5
    assert mended[1] != good[1]
    assert len(list(live.drop_ins.settings.state_dir.glob("drop-ins/copies/*"))) == 1
    path.unlink()
    assert live.answer() is None
    assert "mine" not in live.forecaster.errors


def test_options_reach_the_model_and_are_part_of_its_version(live):
    drop_model(live.folder, "mine", "self.options.get('chance', 0.25)")
    live.start()
    plain = live.answer()
    live.start(mine={"chance": 0.75})
    chance, version = live.answer()
    assert (chance, plain[0]) == (0.75, 0.25)
    assert version != plain[1]


def test_a_failing_model_is_tried_less_and_less_often(live, tmp_path):
    tries = tmp_path / "tries"
    drop_model(live.folder, "mine", f"print(file=open({str(tries)!r}, 'a')) or 1 / 0")
    live.start()
    counts = []
    for _ in range(7):
        assert list(live.cycle()) == ["consensus"]
        counts.append(len(tries.read_text()))
    assert counts == [1, 2, 2, 3, 3, 3, 3]
    assert "ZeroDivisionError: division by zero (mine.py, line" in live.forecaster.errors["mine"]


def test_a_slow_model_does_not_pile_up_and_keeps_its_issue_time(live, tmp_path, state, clock):
    gate = tmp_path / "gate"
    wait = f"[time.sleep(0.05) for _ in iter(lambda: os.path.exists({str(gate)!r}), True)]"
    drop_model(live.folder, "slow", f"({wait}, 0.25)[1]")
    live.start(slow={"deadline": "1h"})
    first = clock.now + EVERY
    while list(live.cycle(timeout=2.5)) == ["consensus"] and not live.unfinished:
        first += EVERY
    for _ in range(3):
        assert list(live.cycle(timeout=0.1)) == ["consensus"]
    gate.touch()
    assert live.forecaster.wait_for_shadows() == []
    issued = [
        it.samples["issued_at"][0] for it in state.forecasts.between(0, clock.now, model="slow")
    ]
    assert issued[0] == first
    assert len(issued) <= 2


def test_consensus_answers_what_the_official_model_declines_and_says_so(live):
    only_m1 = "0.9 if str(flare_class) == 'M1' and window.start == 0 else None"
    drop_model(live.folder, "mine", only_m1, body=CALIBRATED)
    live.start(official="mine")
    stored = live.cycle()
    assert [(it["class"], it["probability"]) for it in row_dicts([stored["mine"]])] == [("M1", 0.9)]
    gaps = "on C1 M5 X1 in 0h-24h, and every class in 24h-48h 48h-72h"
    assert stored["consensus"].samples["drivers"][0][-1] == f"stands in for mine {gaps}"
    assert (live.last.official.model, live.last.stand_in.forecasts.model) == ("mine", "consensus")

    shown = official_forecast(list(stored.values()), "mine")
    expected = stored["consensus"].probability.copy()
    expected[0, 1, 0] = 0.9
    assert shown.probability.tolist() == expected.tolist()
    assert shown.samples["drivers"][0] == (f"consensus answers {gaps}",)


@pytest.mark.parametrize("fault", ["missing", "at import", "later"])
def test_consensus_takes_over_from_a_broken_official_model(live, fault):
    if fault == "at import":
        drop(live.folder, "mine", "import os; os.abort()")
    elif fault == "later":
        drop_model(live.folder, "mine", "os.abort()", body=CALIBRATED)
    live.start(official="mine")
    stored = live.cycle()
    assert list(stored) == ["consensus"]
    assert stored["consensus"].samples["drivers"][0][-1] == "stands in for mine"
    assert live.last.official.model == "consensus"
    assert live.last.card.alert_thresholds
    assert live.forecaster.errors["mine"]


def test_an_uncalibrated_model_cannot_be_official(live):
    drop_model(live.folder, "mine")
    with pytest.raises(ConfigError, match="'mine' is not calibrated"):
        live.start(official="mine")
