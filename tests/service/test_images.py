"""Images on their way from JSOC to a model."""

import json
import logging
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from astropy.io import fits
from onnx import parser

from flared import Answers, ImageModel, ImageNeed, ModelCard, Prediction, hookimpl
from flared.domain.errors import ModelError
from flared.domain.magnetograms import Frame
from flared.domain.sharp import CADENCE, LORENTZ_KEYWORDS
from flared.domain.tables import SHARP, Records
from flared.domain.times import HOUR, MINUTE
from flared.models.loading import open_folder
from flared.plugin.registry import Registry
from flared.represent.field import lorentz
from flared.service.doctor import surroundings
from flared.service.imagery import Imagery, Needs
from flared.snapshot.snapshot import Snapshot
from flared.sources.errors import FeedError
from flared.sources.files.fits import read_fits
from flared.store.state import State
from tests.support import ROOT, run_flared
from tests.support.daemon import running_daemon, write_config
from tests.support.images import HARP_377, HARP_2491, ImageUpstream, fits_path, real_files
from tests.support.upstream import hang, status

pytestmark = pytest.mark.usefixtures("real_data")

ONE_FRAME = ImageNeed(("Br",), regions=2, max_longitude=30)


class Watcher(ImageModel):
    """Keeps what it was last shown."""

    def __init__(self, **card):
        self.card, self.seen, self.calls = ModelCard("1", **card), [], 0

    def answer(self, sequences, targets):
        self.seen, self.calls = sequences, self.calls + 1
        return Answers(np.full((len(sequences), *targets.shape), 0.25), "watched")


@pytest.fixture
def jsoc(clock, monkeypatch):
    with ImageUpstream(clock, longitudes=(10, 50, -20, 5), frame=HARP_2491) as upstream:
        upstream.patch(monkeypatch, timeout="2s")
        yield upstream


@pytest.fixture
def watching(make_station, jsoc):
    stations = []

    def make(model, **settings):
        registry = Registry.built_in()
        offer = hookimpl(lambda register: register("watcher", lambda context: model))
        registry.add(type("Plugin", (), {"register_models": staticmethod(offer)}))
        off = {it: {"enabled": False} for it in ("svm-vstat", "tsf-ts", "seminer")}
        stations.append(station := make_station(registry, models=off, **settings))
        [sharp] = [it for it in station.pollers if it.table is SHARP]

        def turn(after=0):
            station.state.clock.now += after
            station.poll(sharp)
            station.fetch_images()
            station.state.clock.now += 1
            station.forecast()

        for poller in station.pollers:
            station.poll(poller)
        station.forecast()
        return SimpleNamespace(station=station, turn=turn)

    yield make
    for station in stations:
        station.stop()


def current(station):
    return {it.model: it for it in station.current_forecasts()}


def test_nothing_is_fetched_for_the_default_models(make_station, jsoc):
    station = make_station()
    for poller in station.pollers:
        station.poll(poller)
    station.forecast()
    station.fetch_images()

    assert not {"cnn-los", "jw-flare"} & station.forecaster.errors.keys()
    assert jsoc.asked("seg=") == []
    assert "jsoc_images" not in station.feeds


def test_the_riskiest_regions_in_view_come_first_and_each_file_comes_once(watching, jsoc):
    model = Watcher(images=ONE_FRAME)
    run = watching(model)

    run.turn()
    run.turn()

    assert jsoc.downloads() == [(1, jsoc.newest(), "Br"), (3, jsoc.newest(), "Br")]
    assert current(run.station)["watcher"].samples["harp"].tolist() == [1, 3]
    real = read_fits(fits_path(HARP_2491, "Br")).segments["Br"]
    np.testing.assert_array_equal(model.seen[0][-1].segments["Br"], real)


def test_the_first_images_bring_one_more_cycle(watching, clock):
    station = watching(Watcher(images=ONE_FRAME)).station
    station.fetch_images()
    assert not station.is_outdated()

    clock.now += 1
    assert station.is_outdated()
    station.forecast()
    clock.now += 1

    assert len(current(station)["watcher"].samples) == 2
    assert not station.is_outdated()


def test_a_replay_sees_no_image_before_it_arrived(watching, state, clock):
    run, before = watching(Watcher(images=ONE_FRAME)), int(clock())
    run.turn()

    times = [before, int(clock())]
    snapshot = Snapshot(state.observations.history(*times), times)

    assert {snapshot.region_issues[region] for region, _ in snapshot.sequences(ONE_FRAME)} == {1}


def test_offline_frames_are_gaps_and_the_sequence_ends_at_the_newest_that_there_is(watching, jsoc):
    newest, model = jsoc.newest(), Watcher(images=replace(ONE_FRAME, frames=3, regions=1))
    jsoc.offline |= {(1, newest), (1, newest - 2 * CADENCE)}

    watching(model).turn()

    assert [it and it.time for it in model.seen[0]] == [
        newest - 3 * CADENCE,
        None,
        newest - CADENCE,
    ]


def absurd(real):
    claimed = real.replace(b"ZNAXIS1 =                  500", b"ZNAXIS1 =            500000000")
    assert claimed != real
    return claimed


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda real: real[: len(real) // 2], "cut short"),
        (lambda real: b"<html>down for maintenance</html>", "not a FITS file"),
        (lambda real: None, "HTTP 404"),
        (lambda real: real.ljust(33_000_000), "over the limit"),
        (absurd, "the limit is 20,000,000"),
    ],
)
def test_a_bad_file_is_reported_and_skipped(watching, jsoc, caplog, damage, reason):
    bad, jsoc.files[1]["Br"] = jsoc.newest(), damage(jsoc.files[1]["Br"])
    jsoc.offline |= {(1, bad - it * CADENCE) for it in range(1, 30)}
    run = watching(Watcher(images=ONE_FRAME))

    with caplog.at_level(logging.WARNING):
        run.turn()
        run.turn()

    assert any("Br of HARP 1" in it and reason in it for it in caplog.messages)
    assert jsoc.downloads().count((1, bad, "Br")) == 1
    assert current(run.station)["watcher"].samples["harp"].tolist() == [3]
    health = run.station.feeds["jsoc_images"]
    assert health.error.startswith("no usable image of HARP 1; Br of HARP 1")
    assert (health.stored, health.newest) == (1, bad)
    assert health.skipped > 1


def test_a_file_that_hangs_holds_up_neither_the_cycle_nor_the_next_turn(watching, jsoc, clock):
    jsoc.faults[f"/SUM1/D{jsoc.newest()}"] = hang
    run = watching(Watcher(images=ONE_FRAME))

    with pytest.raises(FeedError, match=r"Br of HARP 1.*no whole answer"):
        run.station.fetch_images()
    run.turn()

    assert current(run.station)["watcher"].samples["harp"].tolist() == [1, 3]


def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(watching, jsoc):
    jsoc.faults["/SUM"] = status(503, {"Retry-After": "600"})
    run = watching(Watcher(images=ONE_FRAME))
    with pytest.raises(FeedError, match="HTTP 503"):
        run.station.fetch_images()
    jsoc.clear()

    run.turn(after=5 * MINUTE)
    assert len(jsoc.downloads()) == 1
    assert "HTTP 503" in run.station.feeds["jsoc_images"].error
    run.turn(after=6 * MINUTE)
    assert len(jsoc.downloads()) == 3
    assert run.station.feeds["jsoc_images"].error is None


def test_with_no_region_in_view_images_are_not_reported_as_stale(watching):
    run = watching(Watcher(images=replace(ONE_FRAME, max_longitude=1)))
    run.turn()

    assert "jsoc_images" not in run.station.feeds


@pytest.mark.parametrize(("fault", "level"), [(None, "ok"), (status(404), "problem")])
def test_the_doctor_tries_the_images(watching, jsoc, state, fault, level):
    model = Watcher(images=ONE_FRAME)
    settings = watching(model).station.settings
    jsoc.faults = {"/SUM": fault} if fault else {}

    [finding] = surroundings.images(settings, [model.card], state, 30)

    assert finding.level == level
    assert ("HTTP 404" in finding.text) == bool(fault)


def test_a_restart_answers_from_the_cache_at_once_and_fetches_nothing_again(watching, jsoc, clock):
    watching(Watcher(images=ONE_FRAME)).turn()
    clock.now += 1

    restarted = watching(model := Watcher(images=ONE_FRAME))
    assert len(model.seen) == 2
    restarted.turn()

    assert len(jsoc.downloads()) == 2
    assert not restarted.station.feeds["jsoc_images"].is_stale(clock())


def test_a_model_that_starts_by_failing_on_cached_images_still_gets_new_ones(watching, jsoc, clock):
    watching(Watcher(images=ONE_FRAME)).turn()
    clock.now += 1

    def refuse(sequences, targets):
        raise ModelError("the image is blank")

    model = Watcher(images=ONE_FRAME)
    model.answer = refuse
    watching(model).turn(after=CADENCE)

    assert len(jsoc.downloads()) == 4


@pytest.mark.parametrize(
    "damage", [lambda it: b"", lambda it: it[:-99], lambda it: it[:500] + bytes(99) + it[599:]]
)
def test_a_damaged_file_in_the_cache_costs_one_region_one_cycle(watching, state, clock, damage):
    run = watching(Watcher(images=ONE_FRAME))
    run.turn()
    [path] = state.images.folder.glob("nrt-1/*")
    path.write_bytes(damage(path.read_bytes()))

    clock.now += 1
    run.station.forecast()
    assert current(run.station)["watcher"].samples["harp"].tolist() == [3]
    run.turn()
    assert current(run.station)["watcher"].samples["harp"].tolist() == [1, 3]


def test_the_cache_leaves_a_users_copies_alone_and_drops_what_a_kill_left(watching, state):
    run = watching(Watcher(images=ONE_FRAME))
    run.turn()
    [path] = state.images.folder.glob("nrt-1/*")
    copies = {path.with_name(f"{path.stem} (1).npz"), path.with_name(f"{path.name}.bak")}
    for stray in (*copies, path.with_name(f"{path.name}.partial")):
        stray.write_bytes(b"stray")

    run.turn()
    assert len(current(run.station)["watcher"].samples) == 2
    state.images.trim(0)

    assert set(state.images.folder.glob("*/*")) == copies


def test_the_cache_keeps_to_its_size_and_drops_the_oldest(watching, jsoc, state, monkeypatch):
    monkeypatch.setenv("FLARED_SOURCES__JSOC__CACHE", "1MB")
    model = Watcher(images=replace(ONE_FRAME, frames=8, regions=1))
    run = watching(model)

    run.turn()
    run.turn()

    assert sum(it.stat().st_size for it in state.images.folder.rglob("*.npz")) <= 10**6
    present = [bool(it) for it in model.seen[0]]
    assert present == sorted(present)
    assert 0 < sum(present) < 8
    assert len(jsoc.downloads()) == 8


def test_stale_images_give_no_forecast(watching, jsoc, clock):
    run = watching(Watcher(images=ONE_FRAME))
    run.turn()
    jsoc.offline |= {(harp, jsoc.newest() + it * CADENCE) for harp in (1, 3) for it in range(30)}

    run.turn(after=2 * HOUR + 30 * MINUTE)

    assert current(run.station)["watcher"].samples.empty


def test_a_slow_model_keeps_its_own_schedule_and_stays_current_between_turns(watching):
    model = Watcher(images=ONE_FRAME, every=HOUR)
    run = watching(model)
    run.turn()

    calls = []
    for _ in range(5):
        run.turn(after=CADENCE - 1)
        calls.append(model.calls)
        assert len(current(run.station)["watcher"].samples) == 2

    assert calls == [1, 1, 1, 1, 2]


def harp_377s_parameters():
    parts = {it: read_fits(fits_path(HARP_377, it)).segments[it] for it in lorentz.SEGMENTS}
    return lorentz.lorentz_parameters(Frame(parts))


def test_lorentz_parameters_join_the_live_records_and_survive_the_next_poll(watching, jsoc, state):
    jsoc.files[1] = real_files(HARP_377)
    model = SimpleNamespace(card=ModelCard("1", lorentz_steps=2), predict=None)

    def predict(snapshot, targets):
        model.windows = snapshot.sharp(LORENTZ_KEYWORDS, 3)
        return Prediction()

    model.predict = predict
    run = watching(model)
    run.turn()
    fetched = len(jsoc.downloads())
    run.turn()

    known = harp_377s_parameters()
    expected = [[np.nan, known[it], known[it]] for it in LORENTZ_KEYWORDS]
    np.testing.assert_allclose(model.windows[0], expected, rtol=1e-6)
    assert np.isnan(model.windows[1:]).all()
    assert len(jsoc.downloads()) == fetched
    assert not state.images.folder.exists()


def test_images_that_gave_lorentz_parameters_can_still_be_had_for_another_model(
    watching, jsoc, state
):
    jsoc.files[1] = real_files(HARP_377)
    imagery = Imagery(watching(Watcher(images=ONE_FRAME)).station.settings.sources.jsoc, state)

    imagery.fetch(Needs(lorentz_steps=1))
    imagery.fetch(Needs((ONE_FRAME,), lorentz_steps=1))

    assert [it.time for it in state.images.held(True, 1)] == [jsoc.newest()]


def test_lorentz_parameters_undo_no_revision_that_came_during_their_download(watching, jsoc, state):
    jsoc.files[1], newest = real_files(HARP_377), jsoc.newest()
    card = ModelCard("1", lorentz_steps=1)
    run = watching(SimpleNamespace(card=card, predict=lambda snapshot, targets: Prediction()))

    def record(store):
        return store.current(SHARP, newest, newest).query("harp == 1")

    def revise(upstream, request):
        poller = State(state.folder, state.clock)
        poller.observations.receive(Records(SHARP, record(poller.observations).assign(USFLUX=1e21)))
        poller.database.close()
        upstream.reply(request)

    jsoc.faults[f"/SUM1/D{newest}/S00000/Bt"] = revise
    run.station.fetch_images()

    assert record(state.observations)["TOTBSQ"].item() > 0
    assert record(state.observations)["USFLUX"].item() == pytest.approx(1e21)


def forces_model(folder, output=""):
    folder.mkdir(parents=True)
    graph = parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17]> '
        "squashed (float[N, 1] x) => (float[N, 1] y) { y = Sigmoid(x) }"
    )
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    (folder / "manifest.yaml").write_text(
        "input: {sharp: [EPSZ], steps: 2}\n"
        "representation: vlt\n"
        f"outputs: [{{class: M1, window: 0h-24h, graph: model.onnx{output}}}]\n"
    )
    return folder


def test_the_disk_waits_for_the_regions_whose_images_are_still_to_come(
    watching, jsoc, context, tmp_path
):
    folder = forces_model(tmp_path / "forces", ", disk: {slope: 1, intercept: 0}")
    jsoc.files[1] = real_files(HARP_377)
    run = watching(open_folder(folder, context))

    run.turn()
    assert current(run.station)["watcher"].samples["scope"].tolist() == ["region"]

    jsoc.files = dict.fromkeys(jsoc.files, jsoc.files[1])
    run.turn(after=HOUR)
    assert current(run.station)["watcher"].samples["scope"].tolist() == ["disk", *["region"] * 4]


@pytest.mark.slow
def test_a_model_folder_that_lists_a_lorentz_parameter_answers_in_the_daemon(tmp_path):
    forces_model(tmp_path / "plugins" / "forces")
    config = write_config(tmp_path, plugin_dirs=["plugins"])

    with ImageUpstream() as jsoc, running_daemon(config, env=jsoc.env()) as daemon:
        daemon.wait_until_ready()
        [row] = daemon.wait_for(lambda: [it for it in daemon.rows() if it["model"] == "forces"])

    expected = 1 / (1 + np.exp(-harp_377s_parameters()["EPSZ"]))
    assert row["probability"] == pytest.approx(expected, abs=1e-4)


@pytest.fixture
def drop_in_config(tmp_path):
    (tmp_path / "plugins").mkdir()
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "images.md").read_text(), re.S)
    (tmp_path / "plugins" / "strong_field.py").write_text(example)
    return write_config(tmp_path, plugin_dirs=["plugins"])


def strong_share():
    field = read_fits(fits_path(HARP_377, "Br")).segments["Br"]
    return pytest.approx(np.mean(np.abs(field) > 1000), abs=1e-6)


@pytest.mark.slow
def test_the_daemon_publishes_a_drop_ins_forecast_from_real_images(drop_in_config):
    with ImageUpstream() as jsoc, running_daemon(drop_in_config, env=jsoc.env()) as daemon:
        daemon.wait_until_ready()
        rows = daemon.wait_for(
            lambda: [it for it in daemon.rows() if it["model"] == "strong-field"]
        )
        assert daemon.metric("flared_source_up", source="jsoc_images") == [1]
        assert "jsoc_images" in daemon.get("/").text

    assert {(it["scope"], it["harp"], it["noaa"]) for it in rows} == {("region", 1, "14401")}
    assert rows[0]["probability"] == strong_share()


@pytest.mark.slow
def test_one_forecast_from_the_shell_fetches_its_images(drop_in_config):
    with ImageUpstream() as jsoc:
        done = run_flared("--config", drop_in_config, "forecast", "--json", env=jsoc.env())

    rows = [it for it in json.loads(done.stdout) if it["model"] == "strong-field"]
    assert rows[0]["probability"] == strong_share()


def test_a_drop_in_answers_for_a_users_file_and_abstains_out_of_view(drop_in_config):
    far = drop_in_config.with_name("far.Br.fits")
    fits.writeto(far, np.ones((20, 20)), fits.Header({"LON_FWT": 60.0}))
    arguments = "predict", "--model", "strong-field", "--json", fits_path(HARP_377, "Br"), far

    done = run_flared("--config", drop_in_config, *arguments)

    rows = json.loads(done.stdout)
    assert {(it["harp"], it["issued_at"]) for it in rows} == {(377, "2011-02-15T01:59:26Z")}
    assert rows[0]["probability"] == strong_share()
    assert "abstains, as the region is 60°" in done.stderr
