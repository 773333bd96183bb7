"""A cycle of the four default models through pandas, scikit-learn and aeon.

It reads flared's database and writes its rows beside it. It gives no drivers, and checks nothing.
"""

import sqlite3
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.system import pandas_features as features
from benchmarks.system import usual_models
from benchmarks.vstat import statistics
from flared.domain.arrays import Floats
from flared.domain.sharp import CADENCE, KEYWORDS, QUALITY_UNUSABLE, USABLE_LONGITUDE
from flared.domain.targets import Targets
from flared.domain.times import DAY, MINUTE
from flared.models.builtin import BUNDLED
from flared.models.consensus.disk_features import region_totals
from flared.models.consensus.network import network_inputs
from flared.models.consensus.rates import chance, expected_flares
from flared.models.folder import ModelFolder
from flared.models.pipeline import under
from flared.models.probability import bounded
from flared.preprocess.conditional import ConditionalMeans

DISK = 0

_SCORERS = {
    "svm-vstat": usual_models.support_vectors,
    "tsf-ts": usual_models.forest,
    "seminer": usual_models.naive_bayes,
}


class UsualCycle:
    def __init__(self, database: Path, targets: Targets) -> None:
        self._connection, self._targets = sqlite3.connect(database), targets
        self._cells = pd.MultiIndex.from_product(
            [map(str, targets.classes), map(str, targets.windows)], names=["class", "window"]
        )
        self._models: dict[str, Any] = {
            it: ModelFolder.read(BUNDLED / it) for it in ("consensus", *_SCORERS)
        }
        self._networks = {
            name: usual_models.network(it) for name, it in self._models["consensus"].graphs.items()
        }
        self._scorers = {
            (model, name): scorer(graph, self._models[model].arrays)
            for model, scorer in _SCORERS.items()
            for name, graph in self._models[model].graphs.items()
        }

    def __call__(self, now: int) -> pd.Series:
        """Probabilities by model, NOAA number (or ``DISK``), class and window."""
        sharp = self._sharp(now)
        answers = {"consensus": self._consensus(sharp, now), **self._on_sharp(sharp)}
        answers["seminer"] = self._seminer(now)
        table = pd.concat(answers, names=["model", "noaa"])
        rows = table.stack(["class", "window"]).dropna().rename("probability")
        stored = rows.reset_index().assign(issued_at=now)
        stored.to_sql("usual_forecasts", self._connection, if_exists="append", index=False)
        return rows

    def _read(self, table: str, key: list[str], now: int, reach: float) -> pd.DataFrame:
        query = f"SELECT * FROM {table} WHERE time >= ? AND received_at <= ?"
        rows = pd.read_sql_query(query, self._connection, params=(now - reach, now))
        return rows.drop_duplicates(["time", *key], keep="last")

    def _sharp(self, now: int) -> pd.DataFrame:
        """A row for each region and each of the 240 steps back from its newest usable record."""
        rows = self._read("sharp", ["harp"], now, 4 * DAY)
        values = np.frombuffer(b"".join(rows["packed"]), "<f4").reshape(len(rows), -1)
        rows = rows.join(pd.DataFrame(values, rows.index, KEYWORDS)).astype({"noaa": int})
        in_view = rows["LON_FWT"].abs() <= USABLE_LONGITUDE
        rows = rows[(rows["quality"] & QUALITY_UNUSABLE == 0) & (rows["USFLUX"] > 0) & in_view]
        behind = rows.groupby("noaa")["time"].transform("max") - rows["time"]
        rows = rows.assign(back=(behind / CADENCE).round().astype(int)).set_index(["noaa", "back"])
        grid = [rows.index.levels[0], range(239, -1, -1)]
        return rows[["time", *KEYWORDS]].reindex(
            pd.MultiIndex.from_product(grid, names=rows.index.names)
        )

    def _consensus(self, sharp: pd.DataFrame, now: int) -> pd.DataFrame:
        summaries = self._read("regions", ["noaa"], now, 14 * DAY).dropna(subset="area")
        today, yesterday = (
            summaries[summaries["received_at"] <= it].groupby("noaa").last()
            for it in (now, now - DAY)
        )
        numbers = self._read("flare_regions", [], now, 82 * DAY)[["time", "noaa"]]
        flares = self._read("flares", [], now, 82 * DAY).merge(numbers, "left", "time")
        [start] = self._connection.execute("SELECT min(start) FROM coverage").fetchone()
        flaring = features.Flaring(flares, now, now - start)
        parts = [
            features.field(sharp, now),
            features.spots(today, yesterday, now),
            features.position(sharp.xs(0, level="back"), now),
        ]
        known = pd.concat(parts, axis=1)
        rates, regions = self._network("region", known.join(flaring.of_regions(known)))
        longitudes = features.longitude_now(today["longitude"], today["time"], now)
        every = np.ones(len(rates), bool)
        totals = region_totals(rates, np.zeros(len(rates), int), every, every[:1])
        _, disk = self._network("disk", pd.DataFrame(flaring.of_disk(longitudes) | totals, [DISK]))
        return pd.concat([disk.clip(lower=regions.max(), axis=1), regions])

    def _network(self, name: str, table: pd.DataFrame) -> tuple[Floats, pd.DataFrame]:
        folder = self._models["consensus"]
        entry = getattr(folder.manifest, name)
        filler = ConditionalMeans(**under(f"{name}.", folder.arrays))
        inputs = network_inputs(table[entry.features].to_numpy(float), entry.features, filler)
        rates = self._networks[entry.graph](inputs).astype(float)
        chances = bounded(chance(expected_flares(rates, self._targets), entry.dispersion))
        return rates, pd.DataFrame(chances.reshape(len(table), -1), table.index, self._cells)

    def _on_sharp(self, sharp: pd.DataFrame) -> dict[str, pd.DataFrame]:
        machine, forest = self._models["svm-vstat"], self._models["tsf-ts"]
        lately = sharp.loc[sharp.index.get_level_values("back") < 60, machine.manifest.input.sharp]
        by_step = lately.unstack("noaa").sort_index(ascending=False).reset_index(drop=True)
        regions = by_step.columns.unique("noaa")
        filled = by_step.interpolate(limit_direction="both").to_numpy()
        windows = filled.reshape(60, -1, len(regions)).transpose(2, 1, 0)
        bent, ready = (
            np.arcsinh(windows / it.arrays["preprocessors.1.unit"]) for it in (machine, forest)
        )
        moments = under("preprocessors.2.", machine.arrays)
        vectors = statistics((bent - moments["mean"]) / moments["deviation"])
        return {
            "svm-vstat": self._with_disk(
                "svm-vstat", self._classified("svm-vstat", vectors, regions)
            ),
            "tsf-ts": self._with_disk(
                "tsf-ts", self._classified("tsf-ts", ready.astype(float), regions)
            ),
        }

    def _seminer(self, now: int) -> pd.DataFrame:
        minutes = self._read("flux", [], now, 2.1 * DAY)
        newest = (now - 3 * MINUTE) // (5 * MINUTE)
        bins = minutes.groupby(minutes["time"] // (5 * MINUTE))["long"].mean()
        series = np.log10(bins.reindex(range(newest - 576, newest))).interpolate(
            limit_direction="both"
        )
        selected = self._models["seminer"].arrays["representations.1.selected"]
        return self._classified("seminer", series.to_numpy()[None, selected], pd.Index([DISK]))

    def _classified(self, model: str, inputs: Floats, subjects: pd.Index) -> pd.DataFrame:
        chances = {
            _cell(it): _calibrated(it.calibration, self._scorers[model, it.graph](inputs))
            for it in self._models[model].manifest.outputs
        }
        return _ordered(pd.DataFrame(chances, subjects))

    def _with_disk(self, model: str, regions: pd.DataFrame) -> pd.DataFrame:
        hazard = np.log(-np.log1p(-regions).sum())
        outputs = self._models[model].manifest.outputs
        disk = pd.DataFrame(
            {_cell(it): _calibrated(it.disk, hazard[_cell(it)]) for it in outputs}, [DISK]
        )
        return pd.concat([_ordered(disk).clip(lower=regions.max(), axis=1), regions])


def _cell(output: Any) -> tuple[str, str]:
    return str(output.flare_class), str(output.window)


def _calibrated(line: Any, scores: Floats) -> Floats:
    return bounded(expit(line.slope * scores + line.intercept))


def _ordered(chances: pd.DataFrame) -> pd.DataFrame:
    return chances.rename_axis(columns=["class", "window"]).T.groupby("window").cummin().T
