"""Which regions there were to forecast for.

A region is a SHARP patch with the NOAA numbers that it holds, or a NOAA region that no patch holds:
one at the limb, or any of them while JSOC is down.
"""

import numpy as np
import pandas as pd

from flared.domain.arrays import Ints, Mask
from flared.domain.columns import Columns
from flared.domain.positions import DEGREES_PER_SECOND
from flared.domain.times import DAY, HOUR
from flared.snapshot.flares import FlareIndex
from flared.snapshot.indexes import NONE, compound, last_of_each, split, within
from flared.snapshot.sharp import SharpIndex
from flared.snapshot.summaries import MAX_CURRENT_AGE, SummaryIndex

# Slots fill slowly and records go missing, so a patch may trail its series and still be current.
_MAX_BEHIND = 3 * HOUR
# A region that is in no summary stays this long after its last flare.
_FLARE_MEMORY = 3 * DAY
# About one crossing of the disk.
_SUMMARY_MEMORY = 14 * DAY
# Flares are seen from a little behind the limb.
_HIDDEN_LONGITUDE = 100.0
# JSOC can take a day or two to put a number on a patch; until then, position decides.
_SAME_PLACE_DEGREES = 10.0


def find_regions(
    times: Ints, sharp: SharpIndex, flares: FlareIndex, summaries: SummaryIndex
) -> tuple[Columns, Columns]:
    """The regions at each time, and their members: pairs of ``region`` (a row) and ``noaa``."""
    flared = flares.recent(times, _FLARE_MEMORY)
    flared_keys = np.unique(compound(flared["sample"], flared["noaa"])[flared["noaa"] > 0])
    patches = sharp.patches(times)
    patches["longitude"] += (times[patches["issue"]] - patches["time"]) * DEGREES_PER_SECOND
    claims = _claims(patches, times, summaries, flared_keys)
    patches = _placed(patches, claims)
    kept = _on_the_disk(patches, claims)
    claims = claims.rows(kept[claims["region"]])

    numbered = _numbered(times, summaries, flared_keys)
    free = numbered.rows(~np.isin(_keys(numbered), _keys(claims)))
    host = _patch_at_same_place(free, patches, kept & (patches["behind"] <= _MAX_BEHIND))
    own_row, none = patches.size + np.arange(free.size), np.zeros(free.size, np.int64)
    free = free.assign(region=np.where(host >= 0, host, own_row), nrt=none, harp=none)
    members = Columns.joined([claims, free], "region", "noaa")

    regions = Columns.joined([patches, free], "issue", "nrt", "harp", "latitude", "longitude")
    # Of an unnumbered patch without usable keywords, nothing is known.
    informative = patches["usable"] | _among(patches, members["region"])
    rows = np.flatnonzero(np.append(kept & informative, host < 0))
    rows = rows[np.argsort(regions["issue"][rows], kind="stable")]
    place = np.full(regions.size, NONE)
    place[rows] = np.arange(len(rows))
    members["region"] = place[members["region"]]
    members = members.rows(np.lexsort((members["noaa"], members["region"])))
    return regions.rows(rows).assign(noaa=_labels(members, len(rows))), members


def split_numbers(labels: "pd.Series[str] | np.ndarray") -> tuple[Ints, Ints]:
    """The position of each space-separated label, once for each number in it, and the numbers."""
    codes, distinct = pd.factorize(labels)
    pairs = [(code, int(it)) for code, label in enumerate(distinct) for it in label.split()]
    owners, numbers = np.array(pairs, np.int64).reshape(-1, 2).T
    position, pair = within(owners, codes, codes)
    return position, numbers[pair]


def _keys(entries: Columns) -> Ints:
    return compound(entries["issue"], entries["noaa"])


def _among(patches: Columns, rows: Ints) -> Mask:
    return np.bincount(rows, minlength=patches.size)[: patches.size] > 0


def _claims(patches: Columns, times: Ints, summaries: SummaryIndex, flared_keys: Ints) -> Columns:
    """The numbers on each patch, with their last summaries.

    The definitive series lists every number that a patch will ever hold. Where summaries exist, one
    of those counts only once a summary or a flare has made it known.
    """
    region, noaa = split_numbers(patches["noaa"])
    issue = patches["issue"][region]
    claims = summaries.last(noaa, times[issue], _SUMMARY_MEMORY)
    claims = claims.assign(region=region, issue=issue, noaa=noaa)
    return claims.rows(
        (patches["nrt"][region] == 1)
        | (times - summaries.newest_time(times) > _SUMMARY_MEMORY)[issue]
        | ~np.isnan(claims["age"])
        | np.isin(_keys(claims), flared_keys)
    )


def _placed(patches: Columns, claims: Columns) -> Columns:
    """Patches without a position take that of their largest spot group."""
    groups = claims.rows(~np.isnan(claims["area"]))
    largest = groups.rows(last_of_each(groups["region"], groups["area"], groups["noaa"]))
    position = {it: patches[it].copy() for it in ("latitude", "longitude")}
    for name, values in position.items():
        unknown = np.isnan(values[largest["region"]])
        values[largest["region"][unknown]] = largest[name][unknown]
    return patches.assign(**position)


def _on_the_disk(patches: Columns, claims: Columns) -> Mask:
    """Current patches, and lately lost ones whose numbers have not moved to a current one."""
    current, keys, region = patches["behind"] <= _MAX_BEHIND, _keys(claims), claims["region"]
    moved = np.isin(keys, keys[current[region]])
    lingering = _among(patches, region) & ~_among(patches, region[moved])
    return np.asarray((current | lingering) & ~(patches["longitude"] > _HIDDEN_LONGITUDE))


def _numbered(times: Ints, summaries: SummaryIndex, flared_keys: Ints) -> Columns:
    """NOAA regions that are in the newest summary or have just flared, and are still in view."""
    listed = summaries.recent(times, MAX_CURRENT_AGE)
    newest = listed["age"] == (times - summaries.newest_time(times))[listed["sample"]]
    issue, noaa = split(np.union1d(compound(listed["sample"], listed["noaa"])[newest], flared_keys))
    regions = summaries.last(noaa, times[issue], _SUMMARY_MEMORY).assign(issue=issue, noaa=noaa)
    return regions.rows(~(regions["longitude"] > _HIDDEN_LONGITUDE))


def _patch_at_same_place(regions: Columns, patches: Columns, current: Mask) -> Ints:
    """For each NOAA region, the nearest unnumbered near-real-time patch if it is close, or -1."""
    hosts = np.flatnonzero(current & (patches["noaa"] == "") & (patches["nrt"] == 1))
    hosts = hosts[np.lexsort((patches["harp"][hosts], patches["issue"][hosts]))]
    region, patch = within(patches["issue"][hosts], regions["issue"], regions["issue"])
    patch = hosts[patch]
    north, west = (regions[it][region] - patches[it][patch] for it in ("latitude", "longitude"))
    distance = np.hypot(north, west)
    close = np.flatnonzero(distance <= _SAME_PLACE_DEGREES)
    nearest_last = close[np.argsort(-distance[close], kind="stable")]
    host = np.full(regions.size, -1)
    host[region[nearest_last]] = patch[nearest_last]
    return host


def _labels(members: Columns, count: int) -> np.ndarray:
    labels = [""] * count
    for region, noaa in zip(members["region"].tolist(), members["noaa"].tolist(), strict=True):
        labels[region] = f"{labels[region]} {noaa}".lstrip()
    return np.array(labels, object)
