"""Secrets that options name, from the environment or from systemd's credentials."""

import os
import re
from pathlib import Path
from typing import Any

from flared.domain.errors import ConfigError

# Where the unit loads them from, so that root's shell has the service's secrets.
SYSTEM_CREDENTIALS = Path("/etc/flared/credentials")


def filled(value: Any, key: str, secrets: list[str]) -> Any:
    """An option with each ``${NAME}`` replaced. All of its text is added to ``secrets``."""
    if isinstance(value, dict):
        return {name: filled(it, f"{key}.{name}", secrets) for name, it in value.items()}
    if isinstance(value, list):
        return [filled(it, key, secrets) for it in value]
    if not isinstance(value, str):
        return value

    def fill(reference: re.Match[str]) -> str:
        secrets.append(_secret(reference[1], key))
        return secrets[-1]

    text = re.sub(r"\$\{(\w[\w.-]*)\}", fill, value)
    secrets.append(text)
    return text


def _secret(name: str, key: str) -> str:
    secret = os.environ.get(name)
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    if not (folder or secret) and os.access(SYSTEM_CREDENTIALS, os.X_OK):
        folder = str(SYSTEM_CREDENTIALS)
    if folder and Path(folder, name).is_file():
        try:
            secret = Path(folder, name).read_text("utf-8").strip()
        except (OSError, UnicodeError):
            raise ConfigError(f"{key}: cannot read the credential {name} as text") from None
    if not secret:
        raise ConfigError(
            f"{key}: {name} is not set; export it, or add LoadCredential={name}:FILE to the unit"
        )
    return secret
