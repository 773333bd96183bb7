import json
import time

import numpy as np
import pandas as pd
import pytest
from scores.probability import brier_score

from flared.config.settings import Settings
from flared.domain.tables import SWPC_FORECASTS, Records
from flared.domain.targets import SWPC_TARGETS
from flared.domain.times import DAY, HOUR, parse_time
from flared.forecast.issuing import issue
from flared.forecast.lineup import chosen_models
from flared.plugin.registry import Registry
from flared.snapshot.snapshot import Snapshot
from flared.sources.files.importing import import_archives
from flared.store.state import State
from tests.support import run_flared
from tests.support.scoring import DISK, cover, flare, forecast


def verify(state, *options):
    result = run_flared("verify", *options, env={"FLARED_STATE_DIR": str(state.folder)})
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_it_says_so_when_no_window_has_closed(tmp_path):
    state = State(tmp_path)
    forecast(state, "consensus", int(time.time()), {DISK: 0.4})
    assert "No forecast of the last 365 days has been scored" in verify(state)
    assert json.loads(verify(state, "--json")) == []


@pytest.mark.slow
def test_it_says_beats_only_with_an_interval_that_excludes_zero(tmp_path):
    state = State(tmp_path)
    times = int(time.time()) // DAY * DAY + 22 * HOUR - np.arange(5, 145) * DAY
    cover(state, int(times.min()), int(time.time()))
    swpc = pd.DataFrame({"time": times, "lead_day": 1, "p_m": 0.5})
    state.observations.load(Records(SWPC_FORECASTS, swpc))
    with state.database.writing():
        for day, issued_at in enumerate(times.tolist()):
            if day % 2:
                flare(state, issued_at + 3 * HOUR)
            answers = {DISK: 0.8 if day % 2 else 0.2}
            forecast(state, "consensus", issued_at, answers, SWPC_TARGETS, "daily")
    row = "M1+ 2h-26h 140 70 0.840 0.000 +0.840 [+0.84, +0.84] beats SWPC"
    assert row in " ".join(verify(state).split())
    assert "beats" not in verify(state, "--days", "100")


@pytest.mark.slow
def test_real_forecasts_score_as_they_do_when_worked_out_from_the_archive_s_files(
    real_data, tmp_path
):
    archive, state = real_data / "archive", State(tmp_path)
    tables = ("flares.parquet", "flare_coverage.csv", "swpc_forecasts.parquet")
    import_archives([archive / it for it in tables], state.observations)
    settings = Settings(state_dir=state.folder, device="cpu")
    (model,) = chosen_models(["consensus"], settings, Registry.built_in()).values()
    times = parse_time("2023-02-01T22:00Z") + np.arange(20) * DAY
    history = state.observations.history(int(times[0]), int(times[-1]))
    ours = []
    for issued_at in times.tolist():
        forecasts = issue("consensus", model, Snapshot(history, [issued_at]), SWPC_TARGETS)
        state.forecasts.save(issued_at, forecasts, "daily")
        for it in forecasts.outlooks():
            first_day_m = it.probabilities[SWPC_TARGETS.classes[1], SWPC_TARGETS.windows[0]]
            ours.append((pd.Timestamp(issued_at + 2 * HOUR, unit="s", tz="UTC"), it, first_day_m))

    flares = pd.read_parquet(archive / "flares.parquet").query("peak_flux >= 1e-5")
    flares["day"] = flares["peak"].dt.floor("D")
    swpc = pd.read_parquet(archive / "swpc_forecasts.parquet").query("lead_day == 1")
    said = dict(zip(pd.to_datetime(swpc["valid_date"], utc=True), swpc["p_m"], strict=True))
    samples = {"disk": [], "region": [], "shared": [], "swpc": []}
    for day, outlook, probability in ours:
        regions = flares.loc[flares["day"] == day, "noaa_ar"]
        happened = len(regions) > 0 if outlook.scope == "disk" else regions.isin(outlook.noaa).any()
        samples[outlook.scope].append((probability, happened))
        if outlook.scope == "disk" and day in said:
            samples["shared"].append((probability, happened))
            samples["swpc"].append((said[day], happened))

    rows = {
        (it["model"], it["scope"]): it
        for it in json.loads(verify(state, "--days", "36500", "--json"))
        if (it["class"], it["window"]) == ("M1", "2h-26h")
    }
    for scope in ("disk", "region"):
        row = rows["consensus", scope]
        assert row["skill"] == {"value": skill(samples[scope]), "low": None, "high": None}
        assert row["samples"] == len(samples[scope])
        assert row["events"] == sum(happened for _, happened in samples[scope])
    paired = rows["swpc", "disk"]["paired"]
    assert paired["skill"]["value"] == skill(samples["swpc"])
    assert paired["official_skill"]["value"] == skill(samples["shared"])


def skill(samples):
    probability, outcome = (pd.Series(it, dtype=float).to_xarray() for it in np.transpose(samples))
    return pytest.approx(1 - float(brier_score(probability, outcome) / outcome.var()), abs=1e-6)
