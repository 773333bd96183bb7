"""Small made-up observations, and stores of real ones."""

import pandas as pd

from flared.domain.sharp import CADENCE
from flared.domain.tables import FLARE_REGIONS, FLARES, REGIONS, SHARP, Records
from flared.domain.times import DAY, MINUTE
from flared.snapshot.snapshot import Snapshot

GREAT = {
    "USFLUX": 6e22,
    "TOTUSJH": 5000,
    "TOTUSJZ": 9e13,
    "ABSNJZH": 900,
    "SAVNCPP": 3e13,
    "TOTPOT": 1.5e24,
    "MEANPOT": 16000,
    "R_VALUE": 5.1,
    "MEANGAM": 52,
    "MEANSHR": 46,
    "MEANGBT": 85,
    "MEANGBZ": 92,
    "MEANGBH": 58,
    "MEANJZH": 0.01,
    "MEANJZD": 0.05,
}
SPECK = {
    "USFLUX": 2e20,
    "TOTUSJH": 15,
    "TOTUSJZ": 4e11,
    "ABSNJZH": 2,
    "SAVNCPP": 6e10,
    "TOTPOT": 8e20,
    "MEANPOT": 1500,
    "R_VALUE": 0,
    "MEANGAM": 33,
    "MEANSHR": 26,
    "MEANGBT": 120,
    "MEANGBZ": 120,
    "MEANGBH": 55,
    "MEANJZH": -0.003,
    "MEANJZD": -0.2,
}


def patch(harp, last, steps=1, noaa="", nrt=1, keywords=GREAT, **changes):
    times = range(last - (steps - 1) * CADENCE, last + 1, CADENCE)
    columns = {"time": times, "nrt": nrt, "harp": harp, "noaa": noaa, **keywords, **changes}
    return Records(SHARP, pd.DataFrame(columns))


def flare(peak, flux, **changes):
    row = {"time": peak, "start": peak - 10 * MINUTE, "peak": peak, "end": peak + 10 * MINUTE}
    return Records(FLARES, pd.DataFrame([{**row, "flux": flux, **changes}]))


def flare_region(peak, noaa):
    return Records(FLARE_REGIONS, pd.DataFrame([{"time": peak, "noaa": noaa}]))


def summary(time, noaa, longitude=0.0, **changes):
    row = {"time": time // DAY * DAY, "noaa": noaa, "latitude": 10.0, "longitude": longitude}
    spots = {"area": 300, "extent": 10, "spots": 15, "mcintosh": "Dki", "hale": "Beta"}
    return Records(REGIONS, pd.DataFrame([{**row, **spots, **changes}]))


def load(state, *records):
    for it in records:
        state.observations.load(it)


def snapshot(state, *times):
    return Snapshot(state.observations.history(min(times), max(times)), times)
