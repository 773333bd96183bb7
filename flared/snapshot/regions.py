"""Which regions there were to forecast for.

A region is a SHARP patch with the NOAA numbers that it holds, or a NOAA region that no patch holds:
one at the limb, or any of them while JSOC is down.
"""

import numpy as np
import pandas as pd

from flared.domain.arrays import Ints, Mask
from flared.domain.times import DAY, HOUR
from flared.snapshot.flares import FlareIndex
from flared.snapshot.indexes import compound, within
from flared.snapshot.sharp import SharpIndex
from flared.snapshot.summaries import DEGREES_PER_SECOND, MAX_CURRENT_AGE, SummaryIndex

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
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The regions at each time, and their members: pairs of ``region`` (a row) and ``noaa``."""
    flared = flares.recent(times, _FLARE_MEMORY).query("noaa > 0")
    flared_keys = np.unique(compound(flared["sample"], flared["noaa"]))
    patches = sharp.patches(times)
    patches["longitude"] += (times[patches["issue"]] - patches["time"]) * DEGREES_PER_SECOND
    claims = _claims(patches, times, summaries, flared_keys)
    patches = _placed(patches, claims)
    kept = _on_the_disk(patches, claims)
    claims = claims[kept[claims["region"]]]

    numbered = _numbered(times, summaries, flared_keys)
    free = numbered[~np.isin(_keys(numbered), _keys(claims))].reset_index(drop=True)
    host = _patch_at_same_place(free, patches[kept & (patches["behind"] <= _MAX_BEHIND)])
    free["region"] = np.where(host >= 0, host, len(patches) + free.index)
    members = pd.concat([claims[["region", "noaa"]], free[["region", "noaa"]]])

    columns = ["issue", "nrt", "harp", "latitude", "longitude"]
    regions = pd.concat([patches[columns], free.assign(nrt=0, harp=0)[columns]], ignore_index=True)
    # Of an unnumbered patch without usable keywords, nothing is known.
    informative = patches["usable"].to_numpy() | patches.index.isin(members["region"])
    regions = regions[np.append(kept & informative, host < 0)].sort_values("issue", kind="stable")
    members["region"] = regions.index.get_indexer(pd.Index(members["region"]))
    members = members.sort_values(["region", "noaa"], ignore_index=True)
    return regions.reset_index(drop=True).assign(noaa=_labels(members, len(regions))), members


def split_numbers(labels: "pd.Series[str]") -> tuple[Ints, Ints]:
    """The position of each space-separated label, once for each number in it, and the numbers."""
    codes, distinct = pd.factorize(labels)
    pairs = [(code, int(it)) for code, label in enumerate(distinct) for it in label.split()]
    owners, numbers = np.array(pairs, np.int64).reshape(-1, 2).T
    position, pair = within(owners, codes, codes)
    return position, numbers[pair]


def _keys(frame: pd.DataFrame) -> Ints:
    return compound(frame["issue"], frame["noaa"])


def _claims(
    patches: pd.DataFrame, times: Ints, summaries: SummaryIndex, flared_keys: Ints
) -> pd.DataFrame:
    """The numbers on each patch, with their last summaries.

    The definitive series lists every number that a patch will ever hold. Where summaries exist, one
    of those counts only once a summary or a flare has made it known.
    """
    region, noaa = split_numbers(patches["noaa"])
    issue = patches["issue"].to_numpy()[region]
    claims = summaries.last(noaa, times[issue], _SUMMARY_MEMORY)
    claims = claims.assign(region=region, issue=issue, noaa=noaa)
    revealed = (
        (patches["nrt"].to_numpy()[region] == 1)
        | (times - summaries.newest_time(times) > _SUMMARY_MEMORY)[issue]
        | claims["age"].notna().to_numpy()
        | np.isin(_keys(claims), flared_keys)
    )
    return claims[revealed]


def _placed(patches: pd.DataFrame, claims: pd.DataFrame) -> pd.DataFrame:
    """Patches without a position take that of their largest spot group."""
    largest = (
        claims.dropna(subset="area")
        .sort_values(["area", "noaa"])
        .drop_duplicates("region", keep="last")
    )
    position = largest.set_index("region").reindex(patches.index)
    return patches.assign(
        **{it: patches[it].astype(float).fillna(position[it]) for it in ("latitude", "longitude")}
    )


def _on_the_disk(patches: pd.DataFrame, claims: pd.DataFrame) -> Mask:
    """Current patches, and lately lost ones whose numbers have not moved to a current one."""
    current = (patches["behind"] <= _MAX_BEHIND).to_numpy()
    moved = np.isin(_keys(claims), _keys(claims[current[claims["region"]]]))
    lingering = patches.index.isin(claims["region"]) & ~patches.index.isin(claims["region"][moved])
    return np.asarray((current | lingering) & ~(patches["longitude"] > _HIDDEN_LONGITUDE))


def _numbered(times: Ints, summaries: SummaryIndex, flared_keys: Ints) -> pd.DataFrame:
    """NOAA regions that are in the newest summary or have just flared, and are still in view."""
    listed = summaries.recent(times, MAX_CURRENT_AGE)
    listed = listed[listed["age"] == (times - summaries.newest_time(times))[listed["sample"]]]
    keys = np.union1d(compound(listed["sample"], listed["noaa"]), flared_keys)
    issue, noaa = np.divmod(keys, compound(1, 0))
    regions = summaries.last(noaa, times[issue], _SUMMARY_MEMORY).assign(issue=issue, noaa=noaa)
    return regions[~(regions["longitude"] > _HIDDEN_LONGITUDE)]


def _patch_at_same_place(regions: pd.DataFrame, patches: pd.DataFrame) -> Ints:
    """For each NOAA region, the nearest unnumbered near-real-time patch if it is close, or -1."""
    patches = patches[(patches["noaa"] == "") & (patches["nrt"] == 1)].sort_values(
        ["issue", "harp"]
    )
    issue = regions["issue"].to_numpy()
    region, patch = within(patches["issue"].to_numpy(), issue, issue)
    north, west = (
        regions[it].to_numpy()[region] - patches[it].to_numpy()[patch]
        for it in ("latitude", "longitude")
    )
    distance = np.hypot(north, west)
    close = np.flatnonzero(distance <= _SAME_PLACE_DEGREES)
    nearest_last = close[np.argsort(-distance[close], kind="stable")]
    host = np.full(len(regions), -1)
    host[region[nearest_last]] = patches.index.to_numpy()[patch[nearest_last]]
    return host


def _labels(members: pd.DataFrame, count: int) -> "pd.Series[str]":
    labels = [""] * count
    for region, noaa in zip(members["region"].tolist(), members["noaa"].tolist(), strict=True):
        labels[region] = f"{labels[region]} {noaa}".lstrip()
    return pd.Series(labels, dtype=object)
