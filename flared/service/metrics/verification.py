"""How good the forecasts have been, and whether their inputs are still like the training data."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from flared.service.metrics.families import gauge
from flared.verify.drift import Drift
from flared.verify.league import Standing

_LABELS = ("model", "schedule", "scope", "class", "window")
_MEANINGS = {
    "brier_skill": "Brier skill over the last 90 days, on all that the model answered.",
    "brier_skill_lead": "That skill minus the official model's, on the samples that both answered.",
    "scored_days": "Issue days behind the skill.",
    "scored_samples": "Forecasts behind the skill.",
    "observed_events": "Forecasts that a flare followed, over their days' numbers of issue times.",
    "expected_events": "The sum of the probabilities, weighted as the observed events are.",
    "calibration_slip": "Observed minus expected events, in standard errors. Beyond 3 is a slip.",
}


def skill_metrics(standings: list[Standing]) -> Iterator[Metric]:
    families = {
        name: GaugeMetricFamily(f"flared_{name}", meaning, labels=_LABELS)
        for name, meaning in _MEANINGS.items()
    }
    for standing in standings:
        labels = [standing.model, *map(str, standing.contest)]
        for name, value in _values(standing).items():
            if value is not None:
                families[name].add_metric(labels, value)
    yield from families.values()


def _values(standing: Standing) -> dict[str, float | None]:
    own, paired, calibration = standing.own, standing.paired, standing.calibration
    return {
        "brier_skill": own.skill.value if own.skill else None,
        "brier_skill_lead": paired.lead.value if paired and paired.lead else None,
        "scored_days": own.days,
        "scored_samples": own.samples,
        "observed_events": calibration.observed,
        "expected_events": calibration.expected,
        "calibration_slip": calibration.slip,
    }


def drift_metrics(drift: Drift | None) -> Iterator[Metric]:
    if drift is None:
        return
    live, training = drift.live, drift.training
    yield gauge(
        "flared_input_drift_decades",
        "log10 of the keyword's live size over that in training. Beyond 0.6 is drift.",
        "keyword",
        drift.decades,
    )
    missing = GaugeMetricFamily(
        "flared_input_missing_ratio",
        "The share of usable records of numbered patches that lack the keyword.",
        labels=["period", "keyword"],
    )
    for period, profile in (("live", live), ("training", training)):
        for keyword, share in profile.missing.items():
            missing.add_metric([period, keyword], share)
    yield missing
    yield gauge(
        "flared_flares_with_region_ratio",
        "The share of flares of C1 or more that have a region number.",
        "period",
        {"live": live.flares_with_region, "training": training.flares_with_region},
    )
