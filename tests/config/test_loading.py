import os
from pathlib import Path

import pytest

from flared.config.loading import load_settings
from flared.domain.errors import ConfigError
from tests.support import run_flared


@pytest.fixture
def written(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "config.yaml"
        path.write_bytes(text.encode(encoding))
        return path

    return write


def laughs(shape):
    """Each line holds the one before it nine times."""
    lines = (f"a{it}: &a{it} {shape.format(f'*a{it - 1}, ' * 9)}\n" for it in range(1, 12))
    return "a0: &a0 {b: c}\n" + "".join(lines)


def test_no_file_is_needed(tmp_path):
    settings = load_settings()
    assert str(settings.http.listen) == "127.0.0.1:9470"
    assert settings.forecast.every == 720
    assert settings.state_dir == tmp_path / "xdg-state" / "flared"
    assert settings.plugin_dirs == [tmp_path / "xdg-config" / "flared" / "plugins"]


def test_the_users_file_is_found():
    Path(os.environ["XDG_CONFIG_HOME"], "flared", "config.yaml").write_text("device: cpu")
    assert load_settings().device == "cpu"


def test_paths_are_relative_to_the_file(written, tmp_path):
    settings = load_settings(written("state_dir: here\nplugin_dirs: [mine, ~/theirs]"))
    assert settings.state_dir == tmp_path / "here"
    assert settings.plugin_dirs == [tmp_path / "mine", Path.home() / "theirs"]


def test_the_environment_overrides_one_key_and_leaves_its_neighbours(written, monkeypatch):
    monkeypatch.setenv("FLARED_FORECAST__EVERY", "1s")
    monkeypatch.setenv("FLARED_FORECAST__CLASSES", '["m2"]')
    forecast = load_settings(written("forecast: {every: 5m, windows: [2h-26h]}")).forecast
    assert (forecast.every, str(*forecast.classes), str(*forecast.windows)) == (1, "M2", "2h-26h")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it(written, encoding):
    text = "# Sternwarte Zürich\r\nhttp:\r\n  # listen: x\r\nforecast:\r\n  every: 5 M\r\n"
    assert load_settings(written(text, encoding)).forecast.every == 300


def test_keys_and_fixed_words_may_be_in_any_case(written, tmp_path):
    text = "State_Dir: Here\nDEVICE: CPU\nSources: {SWPC: {Poll: 2m}}\nforecast: {Classes: [m1.5]}"
    settings = load_settings(written(text))
    assert not load_settings(written("models: {a: {Enabled: false}}")).models["a"].enabled
    assert (settings.state_dir, settings.device) == (tmp_path / "Here", "cpu")
    assert (settings.sources.swpc.poll, str(*settings.forecast.classes)) == (120, "M1.5")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("forecast: {every: 12}", ["forecast.every", "12", "with a unit"]),
        ("forecast: {every: 0s}", ["forecast.every", "1s or more"]),
        ("forcast: {every: 1m}", ["forcast", "did you mean forecast?"]),
        ("sources: {swpc: {pol: 1m}}", ["sources.swpc.pol", "did you mean poll?"]),
        ("device: gpu", ["device", "'gpu'", "'auto', 'cpu' or 'cuda'"]),
        ("forecast: {classes: [C1, Q5]}", ["forecast.classes.1", "'Q5'", "such as C1"]),
        ("forecast: {classes: []}", ["forecast.classes", "at least 1"]),
        ("forecast: {classes: M1}", ["forecast.classes", "'M1'", "[brackets]"]),
        ("alerts: {sinks: {type: webhook}}", ["alerts.sinks", "a dash before each"]),
        ("http: {listen: 9470}", ["http.listen", "9470", "host:port"]),
        ("http: 9470", ["http", "listen"]),
        ("device: cpu\ndevice: auto", ["line 2", "duplicate key"]),
        ("device: cpu\nDevice: auto", ["duplicate key"]),
        ("forecast: {every: 1m, Every: 2m}", ['duplicate key "every"']),
        ("http:\n\tlisten: x", ["line 2", "not tabs"]),
        ("a: [", ["line"]),
        ("- a list", ["key: value"]),
        ("_env_file: x", ["_env_file", "unknown key"]),
        ("device: !!python/name:os.system", ["line 1"]),
        ("a: " + "[" * 5000, ["depth"]),
        ("a: &a [*a]", ["depth"]),
        (laughs("[{}]"), ["limit of 200,000 parts"]),
        (laughs("{{<<: [{}]}}"), ["limit of 200,000 parts"]),
        ("#" * 300_000, ["limit"]),
    ],
    ids=lambda it: it[:30] if isinstance(it, str) else "",
)
def test_an_error_names_the_key_the_value_and_the_remedy(written, text, words):
    with pytest.raises(ConfigError) as caught:
        load_settings(written(text))
    assert [word for word in words if word not in str(caught.value)] == []


def test_the_command_line_shows_no_traceback(written):
    result = run_flared("--config", written("device: gpu"), "run")
    assert result.returncode == 1
    assert "device: 'gpu'" in result.stderr
    assert "Traceback" not in result.stderr
