import subprocess
import time

import pandas as pd
import pytest
from prometheus_client.openmetrics.parser import text_string_to_metric_families
from typer.testing import CliRunner

from flared.cli import app
from flared.domain.errors import DataError
from flared.domain.rows import row_table
from flared.domain.tables import FLUX, SWPC_FORECASTS, Records
from flared.domain.times import DAY, HOUR, MINUTE
from flared.forecast.replay import write_csv
from flared.service.metrics.forecasts import forecast_metrics
from flared.service.openmetrics.rows import BLOCK
from tests.monitoring.stack import ask, board, panel_results, read
from tests.support import NOON
from tests.support.forecasts import disk, issue, region
from tests.support.programs import program, running_prometheus

# The forecasts straddle the edge of a block.
EDGE = NOON // BLOCK * BLOCK
TIMES = range(EDGE - HOUR, EDGE + HOUR + 1, 12 * MINUTE)
HEADER = "issued_at,model,scope,harp,noaa,class,start,end,probability\n"


@pytest.fixture
def export(state, tmp_path):
    def run(name, *options):
        arguments = ["openmetrics", str(tmp_path / name), *map(str, options)]
        env = {"FLARED_STATE_DIR": str(state.folder)}
        result = CliRunner().invoke(app, arguments, env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return sorted((tmp_path / name).iterdir())

    return run


def samples(files):
    families = (it for file in files for it in text_string_to_metric_families(file.read_text()))
    return [it for family in families for it in family.samples]


def row(day=20, probability=0.5):
    time = f"2026-04-{day}T00:00:00Z"
    return f"{time},m,disk,,,M1,{time},2026-04-{day + 1}T00:00:00Z,{probability}\n"


def test_prometheus_loads_the_store_and_a_replay_and_the_dashboard_shows_them(
    state, export, tmp_path
):
    for at in TIMES:
        issue(state, disk(), region(7, "14419"), at=at)
    flux = pd.DataFrame({"time": range(TIMES[0], TIMES[-1], MINUTE), "satellite": 18, "long": 1e-6})
    flux.loc[37, "long"] = 2e-4
    swpc = pd.DataFrame({"time": EDGE // DAY * DAY - 26 * HOUR, "lead_day": [2, 3], "p_m": 0.25})
    state.observations.load(Records(FLUX, flux))
    state.observations.load(Records(SWPC_FORECASTS, swpc))
    write_csv(map(row_table, state.forecasts.between(0, NOON)), csv := tmp_path / "replay.csv")
    files = export("stored", "--to", "2026-05-01") + export("replayed", "--replay", csv)
    for file in files:
        load = ["tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=744h"]
        subprocess.run([program("promtool"), *load, file, tmp_path / "data"], check=True)
    assert len(files) == len(list((tmp_path / "data").glob("*/meta.json"))) == 4

    (config := tmp_path / "prometheus.yml").touch()
    [retention] = (
        it for it in read("compose.yaml")["services"]["prometheus"]["command"] if "retention" in it
    )
    with running_prometheus(config, tmp_path / "data", retention) as prometheus:
        query = 'flared_region_probability{class="M1",window="24h-48h",origin=""}[1d]'
        [series] = ask(prometheus, "query", query=query, time=TIMES[-1])["result"]
        assert series["values"] == [[it, "0.18"] for it in TIMES]
        results = panel_results(prometheus, board("forecasts"), TIMES[0], TIMES[-1], 15 * MINUTE)

    def drawn(title):
        series = [it for key, found in results.items() if title in key[0] for it in found]
        return {tuple(it["metric"].values()): [float(y) for _, y in it["values"]] for it in series}

    chances = drawn("beside SWPC")
    assert chances["consensus",] == chances["consensus", "replay"] == [0.4] * 9
    assert set(chances["0",]) == {0.25}
    assert max(drawn("X-ray flux")["long",]) == 2e-4
    assert set(drawn("by region")) == {("7", "14419"), ("7", "14419", "replay")}


def test_history_has_the_names_labels_and_values_of_a_scrape(state, export):
    issue(state, disk(), region(7, "14419 14420"), region(8), region(0, "14421"), model='a"\\\nb')
    issue(state, model="silent")
    live = [
        it for family in forecast_metrics(state.forecasts.latest(0, NOON)) for it in family.samples
    ]
    exported = samples(export("out", "--to", "2026-05-01"))
    assert sorted((it.name, sorted(it.labels.items()), it.value) for it in exported) == sorted(
        (it.name, sorted(it.labels.items()), it.value) for it in live if "probability" in it.name
    )


def test_swpcs_forecast_shows_only_from_its_arrival(state, export):
    evening = NOON - 14 * HOUR
    rows = pd.DataFrame({"time": [evening - DAY, evening], "lead_day": [2, 1], "p_x": [0.1, 0.2]})
    state.observations.load(Records(SWPC_FORECASTS, rows.assign(received_at=[evening, NOON])))
    found = samples(export("out", "--from", "2026-04-20", "--to", "2026-04-22"))
    assert {(float(it.timestamp) >= NOON, it.value) for it in found} == {(False, 0.1), (True, 0.2)}
    assert max(float(it.timestamp) for it in found) < NOON + 12 * HOUR


def test_the_hours_that_prometheus_holds_in_memory_are_left_out(state, export):
    now = int(time.time())
    for age in (4 * HOUR, 2 * HOUR):
        issue(state, disk(), at=now - age)
    found = samples(export("out", "--to", "2199-01-01"))
    assert {float(it.timestamp) for it in found} == {now - 4 * HOUR}


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "as the output of flared replay"),
        ("a,b\n1,2\n", "issued_at"),
        (HEADER, "nothing to export"),
        (HEADER + row(21) + row(20), "not in order"),
        (HEADER + row(probability=50), "between 0 and 1"),
        (HEADER + row(probability=""), "has no probability"),
        (HEADER + row().replace("2026-04-20T", "noon"), "noon"),
    ],
)
def test_a_file_that_is_no_replay_is_refused(export, tmp_path, text, advice):
    (tmp_path / "replay.csv").write_text(text)
    with pytest.raises(DataError, match=advice):
        export("out", "--replay", tmp_path / "replay.csv")


def test_an_earlier_export_is_neither_overwritten_nor_mixed_in(state, export):
    issue(state, disk())
    export("out", "--to", "2026-05-01")
    with pytest.raises(DataError, match="earlier export"):
        export("out")
