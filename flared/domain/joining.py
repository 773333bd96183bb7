"""Many cycles as one batch: most of the work on a batch does not depend on its size."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from flared.domain.forecasts import Forecasts


def joined(batches: Iterable[Forecasts]) -> Iterator[Forecasts]:
    """Join the neighbours that share their model, version and targets. Empty ones are dropped."""
    answered = (it for it in batches if len(it.samples))
    for _, neighbours in groupby(answered, lambda it: (it.model, it.version, it.targets)):
        run = list(neighbours)
        yield replace(
            run[0],
            samples=pd.concat([it.samples for it in run], ignore_index=True),
            probability=np.concatenate([it.probability for it in run]),
        )
