"""Alerts when the official model is not the built-in one."""

from dataclasses import replace

import pytest

from flared.alerts.policy import Policy
from flared.alerts.promotion import overlaid
from flared.alerts.warnings import step
from flared.domain.alerts import LEVELS
from flared.domain.forecasts import Outlook
from flared.domain.targets import NEXT_DAY
from flared.domain.times import DAY

C1, M5, X1 = LEVELS
OWN = Policy({"region": {C1: 0.9, M5: 0.9}}, model="mine")
BOTH = Policy({"region": dict.fromkeys(LEVELS, 0.2)}, model="consensus", promoted=OWN)


def outlook(chances, basis="sharp+history", harp=1, time=DAY):
    probabilities = {(level, NEXT_DAY): it for level, it in chances.items()}
    return Outlook(time, "region", harp, (), 0.0, 0.0, basis, (), probabilities)


def run(own, spare, episodes=()):
    episodes, alerts = step(episodes, overlaid(own, OWN, spare), BOTH)
    said = [(it.level, it.evidence["model"], it.evidence["threshold"]) for it in alerts]
    return episodes, said


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ({C1: 0.95, M5: 0.5, X1: 0.0}, [(C1, "mine", 0.9), (X1, "consensus", 0.2)]),
        ({C1: 0.5}, [(M5, "consensus", 0.2), (X1, "consensus", 0.2)]),
        ({}, [(it, "consensus", 0.2) for it in LEVELS]),
    ],
)
def test_a_level_without_an_answer_or_a_threshold_is_the_built_in_models(own, expected):
    assert run([outlook(own, "mine")], [outlook(dict.fromkeys(LEVELS, 0.3))])[1] == expected


def test_a_declined_region_is_the_built_in_models():
    spare = [outlook({C1: 0.3}, harp=it) for it in (1, 2)]
    episodes, said = run([outlook({C1: 0.5}, "mine")], spare)
    assert ([it.subject for it in episodes], said) == (["harp-2"], [(C1, "consensus", 0.2)])


def test_climatology_never_warns_and_does_not_silence_the_promoted_model():
    spare = [outlook(dict.fromkeys(LEVELS, 0.3), "climatology")]
    assert run([outlook({C1: 0.95}, "mine")], spare)[1] == [(C1, "mine", 0.9)]


def test_a_warning_from_before_the_promotion_is_cleared_by_the_new_model():
    episodes, _ = step([], [outlook({C1: 0.3})], replace(BOTH, promoted=None))
    later = {"time": 2 * DAY}
    own, spare = outlook({C1: 0.4}, "mine", **later), outlook({C1: 0.3}, **later)
    assert run([own], [spare], episodes) == ([], [(C1, "mine", 0.9)])
