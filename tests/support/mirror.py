"""NOAA's archives as a plain file server on loopback, and JSOC with its definitive series."""

import io
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from flared.domain.scale import SWPC_LONG_FACTOR
from flared.domain.tables import FLARE_REGIONS, FLARES, REGIONS
from flared.domain.targets import FlareClass
from flared.domain.times import DAY
from tests.support.reports import dated, events_file, flare_line, summary_file

_REPORTS = "stp/space-weather/swpc-products/daily_reports"
_FOLDERS = {
    "events": "solar_event_reports",
    "SRS": "solar_region_summaries",
    "RSGA": "reports_solar_geophysical_activity",
}
_GOES_R = "platforms/solar-space-observing-satellites/goes/goes{}/l2/data"
_GOES_OLD = "data/goes-space-environment-monitor/access/science/xrs/goes{:02}"


class Mirror:
    """``faults`` maps part of a path to a function that may answer in the file's place."""

    def __init__(self, folder):
        self.folder, self.requests, self.faults = folder, [], {}
        folder.mkdir(exist_ok=True)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder))
        self._server.mirror = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def env(self):
        return {"FLARED_SOURCES__ARCHIVES__MIRROR": self.url}

    def asked(self, text=""):
        return [it for it in self.requests if text in it]

    def put(self, path, body):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(body)

    def put_report(self, code, day, body):
        self.put(dated(day, f"{_REPORTS}/{_FOLDERS[code]}/%Y/%m/%Y%m%d{code}.txt"), body)

    def put_flux(self, satellite, day, body, version="2-2-0"):
        tree = (_GOES_R if satellite >= 16 else _GOES_OLD).format(satellite)
        name = f"sci_xrsf-l2-avg1m_g{satellite:02}_d%Y%m%d_v{version}.nc"
        self.put(dated(day, f"{tree}/xrsf-l2-avg1m_science/%Y/%m/{name}"), body)


class _Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server.mirror
        mirror.requests.append(self.path)
        faults = [fault for text, fault in mirror.faults.items() if text in self.path]
        if not any(fault(self) for fault in faults):
            super().do_GET()

    def log_message(self, *_):
        pass


def refusal(code, headers=None, times=10**9):
    left = iter(range(times))

    def fault(request):
        if next(left, None) is None:
            return False
        request.send_response(code)
        for name, value in (headers or {}).items():
            request.send_header(name, value)
        request.end_headers()
        return True

    return fault


def tarball(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar:
        for name, body in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(body)
            tar.addfile(member, io.BytesIO(body))
    return buffer.getvalue()


def serve_definitive(upstream):
    """Have a ``FakeUpstream`` give its sky for the definitive series too."""

    def fault(upstream, request):
        request.send_json(upstream.document(request.path.replace("720s", "720s_nrt")))

    upstream.faults["720s[]"] = fault


def mirror_history(mirror, store, first, last):
    """Write a store's flares and regions of the GOES-15 years back into daily reports."""
    numbers = store.current(FLARE_REGIONS, first, last + 2 * DAY).set_index("time")["noaa"]
    flares = store.current(FLARES, first, last + 2 * DAY).fillna(0)
    regions = store.current(REGIONS, first, last)
    for day in range(first, last + 1, DAY):
        lines = [
            flare_line(
                it.start, it.peak, it.end, _old_class(it.flux), _short(numbers.get(it.time)), "G15"
            )
            for it in flares[flares["start"] // DAY == day // DAY].itertuples()
        ]
        mirror.put_report("events", day, events_file(day, lines))
        lines = [
            f"{_short(it.noaa)} {'NS'[it.latitude < 0]}{abs(it.latitude):02.0f}"
            f"{'WE'[it.longitude < 0]}{abs(it.longitude):02.0f} {it.carrington_longitude:03.0f} "
            f"{it.area:04.0f} {it.mcintosh} {it.extent:02.0f} {it.spots:02.0f} {it.hale}"
            for it in regions[regions["time"] == day].itertuples()
        ]
        mirror.put_report("SRS", day, summary_file(day, lines))


def _old_class(flux):
    listed = str(FlareClass.of_flux(flux * SWPC_LONG_FACTOR * 1.0001))
    return f"{listed[0]}{float(listed[1:]):.1f}"


def _short(noaa):
    return f"{noaa % 10_000:04}" if noaa else ""
