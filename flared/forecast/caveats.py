"""What a reader of forecasts for the past must know."""

from collections.abc import Iterator, Mapping

from flared.domain.times import format_day
from flared.plugin.models import Model
from flared.store.observations import ObservationStore


def caveats(
    store: ObservationStore, models: Mapping[str, Model], first: int, last: int
) -> Iterator[str]:
    if not (store.coverage(first)["start"] <= last).any():
        yield (
            "The store has no complete flare list for this period: "
            "import flares.parquet and flare_coverage.csv."
        )
    for name, model in models.items():
        if (seen := model.card.trained_on) and model.card.has_seen(first, last + 1):
            start, end = map(format_day, seen)
            yield (
                f"{name} was trained on {start} to {end}, "
                "so this is no test of its skill: see flared evaluate."
            )
