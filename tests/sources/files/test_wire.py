"""Every recording either imports to the values that a plain reading of it gives, or is refused."""

import csv
import gzip
import io
import json
import re
from datetime import UTC, datetime
from fnmatch import fnmatch

import h5py
import numpy as np
import pandas as pd
import pytest

from flared.domain.errors import DataError
from flared.domain.sharp import JSOC_KEYWORDS, KEYWORDS
from flared.domain.tables import (
    FLARE_REGIONS,
    FLARES,
    FLUX,
    REGIONS,
    SHARP,
    SWPC_FORECASTS,
    TABLES,
)
from flared.sources.files.importing import store_files
from flared.sources.files.reading import read_files
from tests.support import SHARED_DATA, run_flared

WIRE = SHARED_DATA / "wire"
NAMES = sorted(str(it.relative_to(WIRE)) for it in WIRE.rglob("*") if it.is_file())
DAY = 86400

REFUSED = {
    "README.md": "no report or table",
    "http_exchanges.json": "no report or table",
    "ccmc/*": "Flare Scoreboard forecast",
    "jsoc/rs_list_empty.json": "no records",
    "jsoc/rs_list_hmi.M_45s*": "not SHARP's",
    "jsoc/series_struct_hmi*": "description of a series",
    "jsoc/series_struct_unknown*": "an error from JSOC",
    "swpc/instrument-sources*": "which satellite is primary",
    "swpc/*_truncated.json": "cut short after 1,048,576 characters",
}


def utc(text, spelling=None):
    moment = datetime.strptime(text, spelling) if spelling else datetime.fromisoformat(text)  # noqa: DTZ007
    return int(moment.replace(tzinfo=UTC).timestamp())


def flux_of(name):
    return float(name[1:]) * 10.0 ** ("ABCMX".index(name[0]) - 8)


def number(text):
    value = float("nan" if text in ("MISSING", "", None) else text)
    return value if np.isfinite(value) else np.nan


def assert_holds(store, table, columns, expected):
    """The table has these rows and no others. Fluxes are kept to six digits."""
    stored = store.read(table, 0)[columns.split()].to_numpy(float)
    wanted = np.array(sorted(expected), float).reshape(-1, stored.shape[1])
    assert stored[:, 0].tolist() == wanted[:, 0].tolist()
    large = np.abs(wanted) > 1e8
    is_time = large & np.isin(columns.split(), ["start", "peak", "end"])
    assert stored[is_time].tolist() == wanted[is_time].tolist()
    np.testing.assert_allclose(stored, wanted, rtol=6e-6)


def check_flux(text, store):
    rows = json.loads(text)
    short = {it["time_tag"]: it["flux"] or np.nan for it in rows if it["energy"] == "0.05-0.4nm"}
    minutes = [
        (utc(it["time_tag"]), it["satellite"], short[it["time_tag"]], it["flux"])
        for it in rows
        if it["energy"] == "0.1-0.8nm" and it["flux"]
    ]
    assert len(minutes) > 300
    assert_holds(store, FLUX, "time satellite short long", minutes)


def check_flares(text, store):
    flares = [
        (*(utc(it[f"{edge}_time"]) for edge in ("max", "begin", "end")), it["max_xrlong"])
        for it in json.loads(text)
        if it["max_time"] != "Unk"
    ]
    assert_holds(store, FLARES, "peak start end flux", flares)
    assert store.coverage().empty


def check_regions(text, store):
    regions = [
        (
            *(utc(it["observed_date"]) + DAY, 10_000 + it["region"], number(it["latitude"])),
            *(
                -number(it["longitude"]),
                number(it["area"]),
                number(it["m_flare_probability"]) / 100,
            ),
        )
        for it in json.loads(text)
    ]
    assert_holds(store, REGIONS, "time noaa latitude longitude area p_m", regions)


def check_probabilities(text, store):
    forecasts = [
        (utc(it["date"]) + 22 * 3600, day, *(it[f"{x}_class_{day}_day"] / 100 for x in "cmx"))
        for it in json.loads(text)
        for day in (1, 2, 3)
    ]
    assert_holds(store, SWPC_FORECASTS, "time lead_day p_c p_m p_x", forecasts)


def check_hek(text, store):
    events = [it for it in json.loads(text)["result"] if it["frm_name"] == "SWPC"]
    times = [[utc(it[f"event_{edge}time"]) for edge in ("peak", "start", "end")] for it in events]
    pairs = list(zip(times, events, strict=True))
    assert pairs
    flares = [(*edges, flux_of(it["fl_goescls"]) / 0.7) for edges, it in pairs]
    assert_holds(store, FLARES, "peak start end flux", flares)
    assert_holds(store, FLARE_REGIONS, "time noaa", [(at[0], it["ar_noaanum"]) for at, it in pairs])
    assert store.coverage().empty


def check_sharp(records, store, nrt, leap_seconds):
    def key(it):
        return utc(it["T_REC"], "%Y.%m.%d_%H:%M:%S_TAI") - leap_seconds, int(it["HARPNUM"])

    def quality(it):
        return int(it["QUALITY"], 0) if "QUALITY" in it else np.nan

    rows = [
        (*key(it), nrt, quality(it), *(number(it.get(name)) for name in JSOC_KEYWORDS))
        for it in records
    ]
    assert_holds(store, SHARP, f"time harp nrt quality {' '.join(JSOC_KEYWORDS)}", rows)
    listed = [it["NOAA_ARS"].replace("MISSING", "") for it in sorted(records, key=key)]
    assert store.read(SHARP, 0)["noaa"].tolist() == [
        " ".join(sorted(it.split(","))) for it in listed
    ]


def check_drms_table(text, store):
    check_sharp(list(csv.DictReader(io.StringIO(text))), store, nrt=1, leap_seconds=37)


def check_jsoc_answer(text, store):
    columns = {it["name"]: it["values"] for it in json.loads(text)["keywords"]}
    check_sharp(pd.DataFrame(columns).to_dict("records"), store, nrt=0, leap_seconds=35)


def check_events(text, store):
    day = utc(re.search(r":Date: (\d+ \d+ \d+)", text)[1], "%Y %m %d")
    flares, regions = {}, {}
    for line in (it for it in text.splitlines() if " XRA " in it):
        peak = day + int(line[18:20]) * 3600 + int(line[20:22]) * 60
        flares[peak] = flux_of(line[58:62]) / (0.7 if line[34:37] in ("G13", "G15") else 1)
        if line[76:80].strip():
            regions[peak] = 10_000 + int(line[76:80])
    assert flares
    assert_holds(store, FLARES, "peak flux", flares.items())
    assert_holds(store, FLARE_REGIONS, "time noaa", regions.items())
    assert store.coverage()[["start", "end"]].to_numpy().tolist() == [[day, day + DAY]]


def check_summary(text, store):
    day = utc(re.search(r":Issued: (\d+ \w+ \d+)", text)[1], "%Y %b %d")
    lines = re.findall(r"(?m)^(\d{4}) +([NS])(\d\d)([EW])(\d\d) +\d+ *(\d{4})?", text)
    regions = [
        (
            day,
            10_000 + int(noaa),
            int(lat) * (-1) ** (ns == "S"),
            int(lon) * (-1) ** (ew == "E"),
            number(area),
        )
        for noaa, ns, lat, ew, lon, area in lines
    ]
    assert regions
    assert_holds(store, REGIONS, "time noaa latitude longitude area", regions)


def check_issued_forecast(text, store):
    m, x = (re.search(rf"Class {it} +(\S+)", text)[1].split("/") for it in "MX")
    days = [(utc("2024-05-10T22:00"), i + 1, int(m[i]) / 100, int(x[i]) / 100) for i in range(3)]
    assert_holds(store, SWPC_FORECASTS, "time lead_day p_m p_x", days)


def check_netcdf(path, store):
    satellite = int(re.search(r"_g(\d\d)_", path.name)[1])
    with h5py.File(path) as file:
        good = file["xrsb_flag"][:] & (3 if satellite == 16 else 7) == 0
        times, flux = file["time"][:][good] + utc("2000-01-01T12:00"), file["xrsb_flux"][:][good]
    assert 1300 < good.sum() < 1440
    minutes = [(time, satellite, it) for time, it in zip(times, flux, strict=True)]
    assert_holds(store, FLUX, "time satellite long", minutes)


CHECKS = {
    "swpc/xrays-*": check_flux,
    "swpc/xray-flares-*": check_flares,
    "swpc/solar_regions*": check_regions,
    "swpc/solar_probabilities*": check_probabilities,
    "hek/*": check_hek,
    "jsoc/nrt_keywords*": check_drms_table,
    "jsoc/rs_list_hmi.sharp*": check_jsoc_answer,
    "text/*events.txt": check_events,
    "text/*SRS.txt": check_summary,
    "text/*RSGA.txt": check_issued_forecast,
}


@pytest.mark.parametrize("name", NAMES)
def test_a_recording_imports_to_its_own_values_or_is_refused_for_its_reason(name, imported):
    path = WIRE / name
    if reason := next((it for pattern, it in REFUSED.items() if fnmatch(name, pattern)), None):
        with pytest.raises(DataError, match=reason):
            imported(path)
        assert [imported.state.observations.span(it) for it in TABLES] == [None] * len(TABLES)
    elif path.suffix == ".nc":
        check_netcdf(path, imported(path))
    else:
        [check] = (it for pattern, it in CHECKS.items() if fnmatch(name, pattern))
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        check(content.decode("latin-1"), imported(path))


@pytest.mark.slow
def test_the_whole_folder_imports_once_and_tells_what_it_skipped(real_data, tmp_path):
    command, env = ("import", WIRE, "--skip-bad"), {"FLARED_STATE_DIR": str(tmp_path)}
    first, second = (run_flared(*command, env=env).stdout for _ in "12")
    assert all(name in first for name in NAMES)
    assert first.count("Skipped ") == 10
    for said in ("flux scale: swpc_scaled", "time scale: TAI", "17 skipped as dropouts"):
        assert said in first
    assert re.findall(r": ([\d,]+) new", second) == ["0"] * 7


def test_hek_and_the_archive_report_the_same_flares(real_data, imported, tmp_path):
    flares = pd.read_parquet(real_data / "archive" / "flares.parquet")
    day = flares[flares["peak"].dt.strftime("%F") == "2013-10-28"]
    on_the_true_scale = day.assign(peak_flux=day["peak_flux"] / 0.7, scale="true")
    on_the_true_scale.to_csv(tmp_path / "day.csv")
    before = imported(tmp_path / "day.csv").read(FLARES, 0)
    after = imported(WIRE / "hek" / "flares_2013-10-28_goes.json").read(FLARES, 0)
    assert len(before) == len(day) > 7
    pd.testing.assert_frame_equal(after, before)


def test_a_record_without_its_file_name_is_still_known_as_near_real_time(real_data, saved):
    [file] = read_files([saved((WIRE / "jsoc/nrt_keywords_2025-04-24.csv").read_bytes(), "a")])
    assert file.taken["series"] == "nrt, from DATE"


def test_swan_sf_instances_keep_every_parameter(real_data, imported):
    paths = sorted((real_data / "swansf").glob("*.csv"))
    receipts = store_files(read_files([real_data / "swansf"]), imported.state)
    stored = imported.state.observations.read(SHARP, 0).set_index(["harp", "time"])
    assert receipts["sharp"].stored == len(stored) < 60 * len(paths)
    for path in paths:
        table = pd.read_csv(path, sep="\t")
        names = [it for it in KEYWORDS if it in table]
        keys = [
            (int(re.search(r"id\[(\d+)", path.name)[1]), utc(it) - 35) for it in table["Timestamp"]
        ]
        assert len(names) == 24
        np.testing.assert_allclose(stored.loc[keys, names], table[names], rtol=1e-6)
