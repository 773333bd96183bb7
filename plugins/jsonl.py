"""A sink that appends each alert to a file, as a line of JSON.

alerts: {sinks: [{type: jsonl, path: /var/lib/flared/alerts.jsonl}]}
"""

import json
from collections.abc import Mapping
from pathlib import Path

from flared import Alert, ConfigError, DeliveryError, Register, hookimpl

FLARED_API = 1


class JsonLines:
    def __init__(self, options: Mapping[str, object]) -> None:
        self.path = Path(str(options.get("path", "")))
        if not self.path.is_absolute():
            raise ConfigError("path: give the full path of the file to append to")

    def send(self, alert: Alert) -> None:
        try:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(alert.as_json()) + "\n")
        except OSError as error:
            raise DeliveryError(f"cannot write the file: {error.strerror}") from error


@hookimpl
def register_sinks(register: Register) -> None:
    register("jsonl", JsonLines)
