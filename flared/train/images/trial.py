"""A model's record on some labelled images, as its manifest keeps it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from flared.domain.arrays import Floats
from flared.train.images.scores import by_region, flaring_regions
from flared.train.images.sets import ImageSet
from flared.verify.scores import Estimate, all_scores

SIMULATED_NOTICE = "SIMULATED images: these scores say nothing of the Sun"
_SHOWN = {
    "auc": "ROC AUC",
    "baseline_auc": "Flux baseline",
    "auc_gain": "Gain",
    "bss": "Brier skill",
    "tss": "TSS",
}


def trial(
    images: ImageSet, outcome: Floats, probability: Floats, baseline: Floats, threshold: float
) -> dict[str, Any]:
    """Counts, and each score that can be had, with a 95% interval if there are enough regions.

    ``baseline`` is each sample's ``strong_flux``. The gain over it is a paired difference.
    """
    resampling = by_region(images)
    scores = all_scores(probability, outcome, threshold, resampling)
    scores["baseline_auc"] = all_scores(baseline, outcome, 0, resampling)["auc"]
    scores["auc_gain"] = scores["auc"] - scores["baseline_auc"]
    record: dict[str, Any] = {
        "samples": len(images),
        "regions": int(images.samples["region"].nunique()),
        "flaring_samples": int(outcome.sum()),
        "flaring_regions": flaring_regions(images, outcome),
    }
    for name in ("auc", "baseline_auc", "auc_gain", "bss", "tss", "far"):
        estimate = Estimate.of(scores[name])._asdict()
        if np.isfinite(estimate["value"]):
            record[name] = {key: round(it, 3) for key, it in estimate.items() if np.isfinite(it)}
    return record


def with_interval(estimate: Mapping[str, float] | None) -> str:
    if not estimate:
        return "-"
    interval = f" [{estimate['low']:.2f}, {estimate['high']:.2f}]" if "low" in estimate else ""
    return f"{estimate['value']:.2f}{interval}"


def table_cells(record: Mapping[str, Any]) -> dict[str, Any]:
    """A trial, by the headings of a comparison."""
    return {
        "Samples": record["samples"],
        "Regions (flaring)": f"{record['regions']} ({record['flaring_regions']})",
        **{title: with_interval(record.get(name)) for name, title in _SHOWN.items()},
    }


def describe(scores: Mapping[str, Any]) -> Iterator[str]:
    """A line for each entry of a manifest's scores. Those that are mappings are trials."""
    for name, it in scores.items():
        if not isinstance(it, dict):
            yield f"{name}: {it}"
            continue
        yield (
            f"{name}: ROC area {with_interval(it.get('auc'))}, flux baseline "
            f"{with_interval(it.get('baseline_auc'))}, Brier skill {with_interval(it.get('bss'))}; "
            f"{it['samples']:,} samples of {it['regions']} regions, {it['flaring_regions']} flaring"
        )
