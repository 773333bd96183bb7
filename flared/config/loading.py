"""Finding and reading the configuration file."""

import os
from pathlib import Path
from typing import Any

import platformdirs
from pydantic_settings import SettingsError

from flared.config.documents import read_yaml, validate
from flared.config.settings import Settings
from flared.domain.errors import ConfigError

SYSTEM_CONFIG = Path("/etc/flared/config.yaml")
SYSTEM_STATE = Path("/var/lib/flared")


def load_settings(path: Path | None = None) -> Settings:
    """Read ``path``, else the user's file, else the system's, else take the defaults."""
    user_config = platformdirs.user_config_path("flared") / "config.yaml"
    path = path or next(filter(os.path.exists, (user_config, SYSTEM_CONFIG)), None)
    folder = (path or user_config).absolute().parent
    values = {
        "state_dir": _default_state_dir(folder),
        "plugin_dirs": ["plugins"],
        **_without_blanks(read_yaml(path) if path else {}),
    }
    values["state_dir"] = _beside(folder, values["state_dir"])
    if isinstance(values["plugin_dirs"], list):
        values["plugin_dirs"] = [_beside(folder, it) for it in values["plugin_dirs"]]
    for own in values["models"].values() if isinstance(values.get("models"), dict) else ():
        if isinstance(own, dict) and isinstance(own.get("adapter"), str):
            own["adapter"] = str(_beside(folder, own["adapter"]))
    if reserved := [key for key in values if key.startswith("_")]:
        raise ConfigError(f"{path} is not valid:\n  {reserved[0]}: unknown key; remove it")
    origin = f"the configuration ({f'{path} and ' if path else ''}FLARED_* variables)"
    try:
        return validate(Settings, values, origin, secret=lambda key: key.startswith("alerts.sinks"))
    except SettingsError as error:
        raise ConfigError(f'{error}: write lists in FLARED_* as JSON, like ["C1", "M1"]') from None


def _default_state_dir(config_folder: Path) -> Path:
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(from_systemd.split(":")[0])
    if config_folder == SYSTEM_CONFIG.parent:
        return SYSTEM_STATE
    return platformdirs.user_state_path("flared")


def _beside(folder: Path, value: Any) -> Any:
    return folder / os.path.expanduser(value) if isinstance(value, str) else value  # noqa: PTH111


def _without_blanks(values: dict[str, Any], depth: int = 3) -> dict[str, Any]:
    """A key whose lines are all commented out reads as null, and means its default."""
    return {
        key: _without_blanks(value, depth - 1) if depth and isinstance(value, dict) else value
        for key, value in values.items()
        if value is not None
    }
