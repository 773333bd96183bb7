"""A loopback JSOC that also serves the real FITS files, as the images of a live region.

with ImageUpstream(clock) as upstream:    # HARP 1 at N15W10, with the files of HARP 377
    upstream.files[1]["Br"] = b"cut short"
    upstream.offline.add((1, upstream.newest()))
"""

import re
import time
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd

from flared.demo.published import Published
from flared.demo.upstream import Reply
from flared.domain.magnetograms import SEGMENTS
from flared.domain.sharp import CADENCE, JSOC_KEYWORDS
from flared.domain.tables import SHARP
from flared.domain.tai import tai_to_utc, utc_to_tai
from flared.domain.times import DAY
from flared.sources.jsoc.keywords import format_tai, read_tai
from tests.support import SHARED_DATA
from tests.support.upstream import FakeUpstream, sky_of

MAGNETOGRAMS = SHARED_DATA / "magnetograms"
HARP_377 = "377.20110215_020000"
HARP_2491 = "2491.20130217_150000"
HARP_7115 = "7115.20170906_120000"


def fits_path(frame, segment):
    return MAGNETOGRAMS / "fits" / "sharp_cea" / f"hmi.sharp_cea_720s.{frame}_TAI.{segment}.fits"


def real_files(frame):
    paths = {it: fits_path(frame, it) for it in SEGMENTS}
    return {name: it.read_bytes() for name, it in paths.items() if it.exists()}


def patch_records(now, longitudes):
    """Invented keywords for HARPs 1, 2 and so on, each less risky than the one before."""
    slots = (utc_to_tai(int(now)) // CADENCE + np.arange(-120, DAY // CADENCE)) * CADENCE
    common = {"time": tai_to_utc(slots), "nrt": 1, "quality": 0, "LAT_FWT": 15}
    sizes = dict.fromkeys(JSOC_KEYWORDS, 1.0) | {"USFLUX": 2e22}
    return pd.concat(
        pd.DataFrame(
            sizes
            | common
            | {"harp": harp, "noaa": str(14400 + harp), "LON_FWT": it, "TOTUSJH": 3000 / harp}
        )
        for harp, it in enumerate(longitudes, start=1)
    )


class ImageUpstream(FakeUpstream):
    """``files`` has each HARP's bytes by segment, which it serves for any time and series."""

    def __init__(self, clock=time.time, longitudes=(10,), frame=HARP_377):
        super().__init__(sky_of({SHARP: patch_records(clock(), longitudes)}), clock)
        self.files = {harp + 1: real_files(frame) for harp in range(len(longitudes))}
        self.offline = set()

    def newest(self):
        now = int(self.clock())
        return int(Published(self.sky, now).between(SHARP, now - DAY, now)["time"].max())

    def downloads(self):
        """Each as (HARP, time, segment), in order."""
        return [_named(it) for it in self.asked("/SUM")]

    def document(self, target):
        query = dict(parse_qsl(urlsplit(target).query))
        if "seg" not in query:
            return super().document(target)
        harp, *period = re.fullmatch(r"[\w.]+\[(\d+)\]\[(.+)-(.+)\]", query["ds"]).groups()
        first, last = map(read_tai, period)
        times = tai_to_utc(np.arange(first, last + 1, CADENCE)).tolist()
        segments = [
            {"name": name, "values": [self._path(int(harp), it, name) for it in times]}
            for name in query["seg"].split(",")
        ]
        keywords = [{"name": "T_REC", "values": list(map(format_tai, times))}]
        return {"keywords": keywords, "segments": segments, "count": len(times), "status": 0}

    def reply(self, request):
        if not request.path.startswith("/SUM"):
            return super().reply(request)
        harp, _, segment = _named(request.path)
        content = self.files.get(harp, self.files[1]).get(segment)
        return request.send(Reply(content) if content else Reply(status=404))

    def _path(self, harp, at, segment):
        is_offline = (harp, at) in self.offline
        return "NoDataDirectory" if is_offline else f"/SUM{harp}/D{at}/S00000/{segment}.fits"


def _named(path):
    harp, at, segment = re.fullmatch(r"/SUM(\d+)/D(\d+)/S00000/(\w+)\.fits", path).groups()
    return int(harp), int(at), segment
