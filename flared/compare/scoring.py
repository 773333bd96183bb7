"""The papers' scores, from an estimator's own."""

import numpy as np

from flared.domain.arrays import Floats, Mask
from flared.domain.errors import ModelError
from flared.train.fitting import Fitting
from flared.verify.scores import Resampling, all_scores, roc_curve


class Fitted:
    """An estimator with its threshold, and how many of each kind it was fitted on.

    The last ``made_up`` samples have no say in the threshold. An estimator that can tell them from
    the real ones would otherwise say yes to nothing else.
    """

    def __init__(self, fitting: Fitting, features: Floats, flaring: Mask, made_up: int = 0) -> None:
        self._score = fitting.scorer(fitting.estimate(features, flaring))
        real = slice(len(features) - made_up)
        self._threshold = decision_threshold(self._score(features[real]), flaring[real])
        self.flaring, self.quiet = int(flaring.sum()), int((~flaring).sum())

    def margins(self, features: Floats) -> Floats:
        """How far each sample's score is above the threshold."""
        return self._score(features) - self._threshold


def decision_threshold(scores: Floats, flaring: Mask) -> float:
    """The threshold with the best TSS on these samples, midway between the scores beside it.

    It serves every estimator alike, whatever its scores' scale. Give it training samples only.
    """
    if not np.isfinite(scores).all():
        raise ModelError("the estimator gave a score that is not a finite number")
    thresholds, hits, false_alarms = roc_curve(scores, flaring.astype(float))
    lowest_yes = thresholds[np.argmax(hits / hits[-1] - false_alarms / false_alarms[-1])]
    noes = scores[scores < lowest_yes]
    return float((lowest_yes + noes.max()) / 2 if len(noes) else lowest_yes)


def skill(margins: Floats, flaring: Mask) -> dict[str, float]:
    """NaN where a score is undefined. ROC AUC is that of the margins, not of the yeses and noes."""
    whole = Resampling.of(np.zeros(len(margins), np.int64))
    found = all_scores(margins, flaring.astype(float), 0, whole)
    right = (margins >= 0) == flaring
    shares = {"accuracy": right, "tpr": right[flaring], "tnr": right[~flaring]}
    return {
        **{name: float(it.mean()) if len(it) else np.nan for name, it in shares.items()},
        **{name: float(found[name][0]) for name in ("tss", "hss", "f1", "gs", "auc")},
    }
