"""SWAN-SF's partitions: a file for each instance, under ``partitionN/FL`` and ``partitionN/NF``."""

import re
from pathlib import Path

import numpy as np

from flared.compare.partitions import Instances, Request
from flared.compare.workers import Workers
from flared.domain.arrays import Floats, Ints
from flared.domain.arrivals import DELAYS
from flared.domain.errors import DataError
from flared.domain.progress import Progress
from flared.domain.sharp import CADENCE, KEYWORDS
from flared.domain.tables import SHARP
from flared.domain.targets import NEXT_DAY, FlareClass
from flared.snapshot.sharp import record_quality
from flared.sources.files.instance_table import read_instances

_FILES_PER_JOB = 200
# As in lab[M]1.5@7571_id[3686]_… and lab[NF]_id[…, or M1.0@265:Primary_ar115_… and FQ_ar1_….
_LABEL = re.compile(r"(?:lab\[)?(?:(?:NF|FQ)\]?_|(?P<letter>[ABCMX])\]?(?P<size>\d+(?:\.\d+)?)@)")


def partition_folders(root: Path) -> dict[int, Path]:
    """By number. Empty unless ``root`` is a partition or holds some."""
    named = ((re.fullmatch(r"partition(\d+)", it.name), it) for it in [root, *root.glob("*/")])
    return {int(match[1]): folder for match, folder in named if match}


def named_peak_flux(path: Path) -> float:
    """The class in a file's name, or 0. It is left as published, as the papers leave it."""
    label = _LABEL.match(path.name)
    if not label or (label["size"] and not 0 < float(label["size"]) < 1000):
        raise DataError(
            f"{path} has no label in its name; a name starts like M1.0@265, FQ_, lab[M]1.0@265 "
            "or lab[NF]_"
        )
    return FlareClass.parse(label["letter"] + label["size"]).flux if label["size"] else 0.0


def swansf_partitions(
    folders: dict[int, Path], request: Request, workers: Workers, progress: Progress
) -> dict[int, Instances]:
    """Only the files in the sample are opened."""
    files = {}
    for number, folder in folders.items():
        paths = sorted(it for it in folder.rglob("*.csv") if not it.name.startswith("."))
        if not paths:
            raise DataError(f"{folder} has no instance; unpack it so that it holds FL and NF")
        drawn = request.drawn(len(paths), number)
        files[number] = [it for it, kept in zip(paths, drawn, strict=True) if kept]
    advance = progress("Reading SWAN-SF", sum(map(len, files.values())))
    partitions = {}
    for number, paths in files.items():
        peak_flux = np.array([named_peak_flux(it) for it in paths])
        windows = np.empty((len(paths), len(request.keywords), request.steps), np.float32)
        issued_at = np.empty(len(paths), np.int64)
        starts = range(0, len(paths), _FILES_PER_JOB)
        jobs = ((it, paths[it : it + _FILES_PER_JOB], request) for it in starts)
        for rows, times, read in workers.map(_read, jobs):
            issued_at[rows], windows[rows] = times, read
            advance(len(read))
        order = np.argsort(issued_at, kind="stable")
        times = issued_at[order]
        order = order[(request.start <= times) & (times + NEXT_DAY.end <= request.end)]
        flaring = peak_flux >= request.flare_class.flux
        unordered = Instances(request.keywords, windows, issued_at, peak_flux, flaring)
        partitions[number] = unordered.take(order)
    return partitions


def _read(first: int, paths: list[Path], request: Request) -> tuple[slice, Ints, Floats]:
    """Issue times and windows. Unusable records are gaps, as they are in the store."""
    records = read_instances(paths).reindex(columns=["time", "harp", "quality", *KEYWORDS])
    file, time = records["harp"].to_numpy(np.int64) - 1, records["time"].to_numpy(np.int64)
    newest = np.zeros(len(paths), np.int64)
    np.maximum.at(newest, file, time)
    age = np.rint((newest[file] - time) / CADENCE).astype(np.int64)
    kept = record_quality(records)[1] & (age < request.steps)
    windows = np.full((len(paths), len(request.keywords), request.steps), np.nan, np.float32)
    windows[file[kept], :, -1 - age[kept]] = records.loc[kept, list(request.keywords)]
    return slice(first, first + len(paths)), newest + DELAYS[SHARP], windows
