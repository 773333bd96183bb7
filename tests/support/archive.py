"""Stretches of the real archive, written to a temporary folder in the same layout."""

import shutil

import pandas as pd

_TIME_COLUMNS = {
    "sharp": "T_REC",
    "xrs": "time",
    "flares": "start",
    "regions": "date",
    "swpc_forecasts": "issued",
}


def cut_archive(source, target, start, end, sharp_from=None):
    """Keep what lies from ``start`` to ``end``; the bulky tables only from ``sharp_from``."""
    for path in source.rglob("*.parquet"):
        bulky = path.parent != source
        column = _TIME_COLUMNS[path.parent.name if bulky else path.stem]
        first = sharp_from if bulky and sharp_from else start
        if bulky and not first[:4] <= path.stem[:4] <= end[:4]:
            continue
        table = pd.read_parquet(path)
        times = table[column].dt.tz_localize(None)
        destination = target / path.relative_to(source)
        destination.parent.mkdir(parents=True, exist_ok=True)
        table[(times >= first) & (times < end)].to_parquet(destination)
    shutil.copyfile(source / "flare_coverage.csv", target / "flare_coverage.csv")
    coverage = pd.read_csv(target / "flare_coverage.csv")
    coverage["start"] = coverage["start"].clip(lower=f"{start}T00:00:00Z")
    coverage["end"] = coverage["end"].clip(upper=f"{end}T00:00:00Z")
    coverage[coverage["start"] < coverage["end"]].to_csv(target / "flare_coverage.csv", index=False)
    return target
