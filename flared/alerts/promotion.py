"""Promoting a model silences no alert level: what it leaves open, the built-in model decides."""

from collections.abc import Iterable
from dataclasses import replace

from flared.alerts.policy import Policy
from flared.config.alerts import AlertSettings
from flared.domain.forecasts import CLIMATOLOGY, Issued, Outlook
from flared.domain.targets import NEXT_DAY


def to_judge(
    official: Issued, stand_in: Issued | None, settings: AlertSettings
) -> tuple[list[Outlook], Policy]:
    """The outlooks that decide the warnings, in order of issue time, and the policy for them."""
    policy = Policy.of(official.card, settings, official.forecasts.model)
    if not stand_in:
        return list(official.forecasts.outlooks()), policy
    outlooks = overlaid(official.forecasts.outlooks(), policy, stand_in.forecasts.outlooks())
    spare = Policy.of(stand_in.card, settings, stand_in.forecasts.model)
    return sorted(outlooks, key=lambda it: it.issued_at), replace(spare, promoted=policy)


def overlaid(own: Iterable[Outlook], policy: Policy, spare: Iterable[Outlook]) -> list[Outlook]:
    """The built-in model's outlooks, under each answer for which the promoted one has a threshold.

    The basis stays the built-in model's, since it tells the rules which data are arriving.
    """
    outlooks = {_key(it): it for it in spare}
    for outlook in own:
        answers = {
            (level, NEXT_DAY): outlook.probabilities[level, NEXT_DAY]
            for level in policy.levels(outlook.scope)
            if (level, NEXT_DAY) in outlook.probabilities and outlook.basis != CLIMATOLOGY
        }
        if not answers:
            continue
        under = outlooks.get(_key(outlook))
        if under is None or under.basis == CLIMATOLOGY:
            under = replace(outlook, probabilities={})
        outlooks[_key(outlook)] = replace(
            under,
            probabilities={**under.probabilities, **answers},
            promoted={level: outlook for level, _ in answers},
        )
    return list(outlooks.values())


def _key(outlook: Outlook) -> object:
    return outlook.issued_at, outlook.scope, outlook.nrt, outlook.harp, outlook.noaa
