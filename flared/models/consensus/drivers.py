"""Why a forecast is what it is: its largest effects, in a forecaster's words and units."""

import math
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from flared.domain.arrays import Floats
from flared.domain.columns import Columns
from flared.domain.targets import FlareClass
from flared.domain.times import DAY
from flared.models.consensus.activity import Features
from flared.snapshot.indexes import last_of_each
from flared.snapshot.snapshot import Snapshot

# Describes one topic for one sample, or gives None if its figures are unknown.
Phrase = Callable[[int], str | None]

_MOST = 3
# An effect under a tenth or so is not worth a mention, unless it is the largest.
_NOTABLE = 0.1
_NO_DATA = ("the usual rate, for lack of a current flare list and SHARP data",)


def region_drivers(
    snapshot: Snapshot, features: Features, effects: Mapping[str, Floats]
) -> list[tuple[str, ...]]:
    groups = snapshot.region_summaries()
    edges = np.searchsorted(groups["sample"].to_numpy(), range(len(snapshot.regions) + 1)).tolist()
    mcintosh, hale, area = (groups[it].tolist() for it in ("mcintosh", "hale", "area"))
    flux, r_value = snapshot.sharp(["USFLUX", "R_VALUE"])[:, :, 0].T
    longitude = snapshot.regions["longitude"].tolist()
    changes = [
        np.expm1(np.arctanh(features[f"growth.{it}.24h"].clip(-0.999, 0.999)))
        for it in ("USFLUX", "TOTUSJH")
    ]

    def classes(column: list[str], i: int) -> str:
        return "+".join(it or "?" for it in column[edges[i] : edges[i + 1]])

    def spots(i: int) -> str:
        total = sum(area[edges[i] : edges[i + 1]])
        return f"spots of class {classes(mcintosh, i)} and {total:.0f} MSH"

    def position(i: int) -> str | None:
        side = "west" if longitude[i] > 0 else "east"
        return None if math.isnan(longitude[i]) else f"its place at {abs(longitude[i]):.0f}° {side}"

    return _largest(
        effects,
        {
            "flares": _flare_counts(snapshot.region_flares(3 * DAY), len(flux)),
            "field": _figures("a field of {:.1e} Mx with log R = {:.1f}", flux, r_value),
            "growth": _figures("its evolution (flux {:+.0%}, helicity {:+.0%} in 24 h)", *changes),
            "spots": spots,
            "spot_growth": _figures(
                "its spots' evolution (area {:+.0%} in a day)",
                np.expm1(features["spot_growth.area"]),
            ),
            "magnetic_class": lambda i: f"magnetic class {classes(hale, i)}",
            "position": position,
            "context": _figures(
                "{:.1f} flares a day on the whole disk", np.exp(features["context.disk"])
            ),
        },
    )


def disk_drivers(
    snapshot: Snapshot, features: Features, m_chance: Floats, effects: Mapping[str, Floats]
) -> list[tuple[str, ...]]:
    """``m_chance`` is each region's probability of an M flare in the next day."""
    regions = Columns.of(snapshot.regions, "noaa", "harp")
    regions = regions.assign(chance=m_chance, issue=snapshot.region_issues)
    leaders = regions.rows(last_of_each(snapshot.region_issues, m_chance))
    leading = {
        issue: f"its regions, led by {'AR ' + noaa.replace(' ', '/') if noaa else f'HARP {harp}'} "
        f"at {chance:.0%} for ≥M1"
        for noaa, harp, chance, issue in zip(*leaders.values(), strict=True)
    }
    smallest = np.exp(features["background.1d"])
    gone, staying = (np.exp(features[f"rotation.{it}"]) for it in ("gone", "staying"))
    return _largest(
        effects,
        {
            "flares": _flare_counts(snapshot.flares(3 * DAY), len(smallest)),
            "regions": lambda i: leading.get(i, "no known active region"),
            "past": _figures(
                "{:.1f} flares a day over the last month", np.exp(features["past.c.month"])
            ),
            "background": lambda i: (
                f"a background near {FlareClass.of_flux(smallest[i])}"
                if smallest[i] > 1.01e-7
                else None
            ),
            "rotation": _figures(
                "{:.0%} of recent flaring coming from regions still in view",
                staying / (staying + gone),
            ),
        },
    )


def _largest(effects: Mapping[str, Floats], phrases: Mapping[str, Phrase]) -> list[tuple[str, ...]]:
    table = np.stack([effects[topic] for topic in phrases], axis=1)
    describers, sizes = list(phrases.values()), table.tolist()
    drivers = []
    for sample, order in enumerate(np.argsort(-np.abs(table), axis=1).tolist()):
        reasons: list[str] = []
        for topic in order:
            effect = sizes[sample][topic]
            if not effect or len(reasons) == _MOST or (reasons and abs(effect) < _NOTABLE):
                break
            if phrase := describers[topic](sample):
                reasons.append(f"{'raised' if effect > 0 else 'lowered'} by {phrase}")
        drivers.append(tuple(reasons) or _NO_DATA)
    return drivers


def _figures(template: str, *columns: Floats) -> Phrase:
    known = np.isfinite(np.sum(columns, axis=0)).tolist()
    figures = np.transpose(columns).tolist()
    return lambda i: template.format(*figures[i]) if known[i] else None


def _flare_counts(flares: pd.DataFrame, count: int) -> Phrase:
    letter = np.searchsorted([1e-6, 1e-5, 1e-4], flares["flux"].to_numpy(), "right")
    counts = np.bincount(flares["sample"].to_numpy() * 4 + letter, minlength=count * 4)
    strongest_first = counts.reshape(count, 4)[:, :0:-1].tolist()

    def phrase(i: int) -> str:
        parts = [f"{n} {it}" for it, n in zip("XMC", strongest_first[i], strict=True) if n]
        plural = "" if sum(strongest_first[i]) == 1 else "s"
        return f"{', '.join(parts) or 'no known C, M or X'} flare{plural} in 3 days"

    return phrase
