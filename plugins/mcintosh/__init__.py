"""The classic baseline: each McIntosh class of sunspot group flares at its own constant rate."""

import csv
import math
from pathlib import Path

from flared import DAY, FlareClass, Region, RegionModel, Register, Window, hookimpl

FLARED_API = 1


def read_rates() -> dict[tuple[str, FlareClass], float]:
    """Flares a day, by McIntosh class or by its first letter alone. _fit.py measures them."""
    with Path(__file__).with_name("rates.csv").open(encoding="utf-8") as file:
        return {
            (row["mcintosh"], FlareClass.parse(name)): float(row[name])
            for row in csv.DictReader(file)
            for name in ("C1", "M1", "M5", "X1")
        }


RATES = read_rates()


class McIntosh(RegionModel):
    """Poisson probabilities from the McIntosh classes of a region's sunspot groups."""

    basis = "mcintosh"
    trained_on = ("2003-01-01", "2014-01-01")

    def probability(self, region: Region, flare_class: FlareClass, window: Window) -> float | None:
        classes = [group.mcintosh or "?" for group in region.sunspots]
        rates = [RATES.get((it, flare_class), RATES.get((it[0], flare_class))) for it in classes]
        if not rates or None in rates:
            return None
        return 1 - math.exp(-sum(rates) * (window.end - window.start) / DAY)


@hookimpl
def register_models(register: Register) -> None:
    register("mcintosh", McIntosh)
