"""The vector models on partition pairs, as a plain scikit-learn script.

Each stage runs once for the models that share it, and only the sampled training windows are
represented.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score, roc_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.vstat import statistics
from flared.compare.partitions import Instances, Pair
from flared.domain.arrays import Floats, Ints, Mask

ESTIMATORS = {
    "svm": SVC(),
    "knn": KNeighborsClassifier(),
    "mlp": MLPClassifier((100, 50), max_iter=1000, random_state=0),
    "lr": LogisticRegression(max_iter=100_000),
    "dt": DecisionTreeClassifier(random_state=0),
}
REPRESENTATIONS = "vlt", "vstat", "vstatn"


def sweep(estimators: Sequence[str], pairs: Sequence[Pair]) -> pd.DataFrame:
    rows = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # scipy warns of constant channels.
        warnings.simplefilter("ignore", RuntimeWarning)
        for pair in pairs:
            training, test = _whole(pair.training), _whole(pair.test)
            sampled = _undersampled(training)
            flaring = training.flaring[sampled]
            for representation, (known, new) in _features(training, sampled, test):
                for name in estimators:
                    estimator = ESTIMATORS[name].fit(known, flaring)
                    threshold = _threshold(_scores(estimator, known), flaring)
                    skill = _skill(_scores(estimator, new), threshold, test.flaring)
                    rows.append({"model": f"{name}-{representation}", "pair": pair.name, **skill})
    return pd.DataFrame(rows)


def _whole(instances: Instances) -> Instances:
    return instances.take((np.isnan(instances.windows).sum(axis=2) <= 12).all(axis=1))


def _undersampled(training: Instances) -> Ints:
    flaring = np.flatnonzero(training.flaring)
    quiet = np.flatnonzero(~training.flaring & (training.peak_flux < 1e-7))
    chosen = np.random.default_rng(0).choice(quiet, len(flaring), replace=False)
    return np.sort(np.append(chosen, flaring))


def _features(
    training: Instances, sampled: Ints, test: Instances
) -> Iterator[tuple[str, list[Floats]]]:
    known, new = _interpolated(training.windows), _interpolated(test.windows)
    unit = np.median(np.abs(known), axis=(0, 2), keepdims=True) / 10
    bent = np.arcsinh(known / unit)
    mean, deviation = (it(bent, (0, 2), np.float64, keepdims=True) for it in (np.mean, np.std))
    scaled = [
        ((it - mean) / deviation).astype(np.float32)
        for it in (bent[sampled], np.arcsinh(new / unit))
    ]
    yield "vlt", [it[:, :, -1].astype(np.float64) for it in scaled]
    yield "vstat", [_statistics(it) for it in scaled]
    yield "vstatn", [_statistics(_each_standardised(it)) for it in (known[sampled], new)]


def _interpolated(windows: Floats) -> Floats:
    series, steps = windows.reshape(-1, windows.shape[2]).copy(), np.arange(windows.shape[2])
    gaps = np.isnan(series)
    for row in np.flatnonzero(gaps.any(axis=1)):
        series[row] = np.interp(steps, steps[~gaps[row]], series[row, ~gaps[row]])
    return series.reshape(windows.shape)


def _each_standardised(windows: Floats) -> Floats:
    # The squares of raw keywords overflow 32-bit floats.
    values = windows.astype(np.float64)
    deviation = values.std(axis=2, keepdims=True)
    scores = (values - values.mean(axis=2, keepdims=True)) / np.where(deviation > 0, deviation, 1)
    return scores.astype(np.float32)


def _statistics(windows: Floats) -> Floats:
    return np.nan_to_num(statistics(windows)).astype(np.float64)


def _scores(estimator: Any, features: Floats) -> Floats:
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(features)
    return estimator.predict_proba(features)[:, 1]


def _threshold(scores: Floats, flaring: Mask) -> float:
    false_alarms, hits, thresholds = roc_curve(flaring, scores, drop_intermediate=False)
    best = np.argmax(hits - false_alarms)
    return thresholds[best : best + 2].mean()


def _skill(scores: Floats, threshold: float, flaring: Mask) -> dict[str, float]:
    recalls = recall_score(flaring, scores >= threshold, average=None)
    return {"tss": recalls.sum() - 1, "auc": roc_auc_score(flaring, scores)}
