"""Simulated partitions, and small recipes for them."""

import numpy as np

from flared.compare.partitions import Instances
from flared.domain.times import DAY
from flared.train.recipe import ClassifierRecipe

# The first tells of flares, the second copies it, the third tells a little, and the last nothing.
KEYWORDS = ["TOTUSJH", "TOTUSJZ", "R_VALUE", "MEANJZD"]
STEPS = 6


def simulated_partition(number, random, count=300):
    flaring = random.random(count) < 0.2
    level = random.normal(size=(count, 4)) + np.outer(flaring, [2.5, 0, 1.5, 0])
    level[:, 1] = level[:, 0] + random.normal(0, 0.05, count)
    windows = level[:, :, None] + random.normal(0, 0.05, (count, 4, STEPS))
    issued_at = (number * count + np.arange(count)) * DAY
    peak_flux = np.where(flaring, 2e-5, random.choice([0, 3e-6], count))
    return Instances(KEYWORDS, windows.astype(np.float32), issued_at, peak_flux, flaring)


def recipe(estimator="lr", **changes):
    fields = {"name": "it", "input": {"sharp": KEYWORDS, "steps": STEPS}, "representation": "vlt"}
    return ClassifierRecipe(**{**fields, "estimator": estimator, **changes})
