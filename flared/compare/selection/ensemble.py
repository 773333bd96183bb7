"""The paper's Algorithm 1, and its count of wins.

A table of curves has a TSS for each ``method``, ``classifier`` and subset ``size``. The subset is
that many keywords from the top of the method's ranking.
"""

from collections.abc import Mapping, Sequence

import pandas as pd


def ensemble_weights(curves: pd.DataFrame, rankings: Mapping[str, Sequence[str]]) -> pd.Series:
    """By keyword, the heaviest first.

    A keyword's weight sums, over methods and classifiers, the median TSS of all their subsets times
    that of the subsets that hold it. A median below 0 counts as 0: two would multiply to a merit.
    """
    # Ties stay in the order of the keywords' mean places.
    places = pd.concat([pd.Series(range(len(it)), list(it)) for it in rankings.values()])
    weights = 0.0 * places.groupby(level=0).mean().sort_values(kind="stable")
    for (method, _), curve in curves.groupby(["method", "classifier"]):
        trust = max(curve["tss"].median(), 0)
        for place, keyword in enumerate(rankings[str(method)]):
            weights[keyword] += trust * max(curve["tss"][curve["size"] > place].median(), 0)
    return weights.sort_values(ascending=False, kind="stable")


def wins(curves: pd.DataFrame) -> pd.DataFrame:
    """For one classifier: at how many sizes each row's method beats each column's."""
    table = curves.pivot(index="size", columns="method", values="tss")[curves["method"].unique()]
    return pd.DataFrame({rival: table.gt(table[rival], axis=0).sum() for rival in table})
