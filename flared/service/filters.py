"""The query parameters that narrow a forecast."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field, create_model
from werkzeug.datastructures import MultiDict

from flared.config.documents import validate
from flared.config.fields import ClassName, Section, WindowName
from flared.domain.errors import ConfigError
from flared.domain.forecasts import Forecasts, Scope
from flared.domain.targets import Targets

# ``class`` cannot be the name of an attribute.
FILTERS: dict[str, Any] = {
    "model": (list[str], []),
    "scope": (list[Scope], []),
    "harp": (list[Annotated[int, Field(gt=0, lt=10**9)]], []),
    "noaa": (list[Annotated[int, Field(gt=0, lt=10**9)]], []),
    "class": (list[ClassName], []),
    "window": (list[WindowName], []),
}
_Query = create_model("Query", __base__=Section, **FILTERS)


def single_values(parameters: MultiDict[str, str], *names: str) -> dict[str, str]:
    """Each parameter's value. The named ones, or else all, may be given only once."""
    for name in names or parameters:
        if len(parameters.getlist(name)) > 1:
            raise ConfigError(f"the query is not valid: give {name} only once")
    return parameters.to_dict()


def narrowed(batches: Iterable[Forecasts], query: Mapping[str, list[str]]) -> list[Forecasts]:
    """What matches every parameter. One that is repeated matches any of its values."""
    wanted = dict(validate(_Query, query, "the query"))

    def admits(parameter: str, *values: object) -> bool:
        return not wanted[parameter] or any(it in wanted[parameter] for it in values)

    def narrow(forecasts: Forecasts) -> Forecasts:
        samples, targets = forecasts.samples, forecasts.targets
        kept = np.flatnonzero(
            [
                admits("scope", scope)
                and admits("harp", harp)
                and admits("noaa", *map(int, noaa.split()))
                for scope, harp, noaa in zip(
                    samples["scope"], samples["harp"], samples["noaa"], strict=True
                )
            ]
        )
        return replace(
            forecasts, samples=samples.iloc[kept], probability=forecasts.probability[kept]
        ).select(
            Targets.of(
                [it for it in targets.classes if admits("class", it)],
                [it for it in targets.windows if admits("window", it)],
            )
        )

    found = [narrow(it) for it in batches if admits("model", it.model)]
    return [it for it in found if it.probability.size]
