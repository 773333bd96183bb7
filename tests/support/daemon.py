"""A real ``flared run`` in a process of its own, on a free port."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.support.webhook import eventually

PATIENCE = 90


def write_config(folder, **settings):
    """A configuration with its state in ``folder`` and any free port."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "config.yaml"
    defaults = {"state_dir": "state", "http": {"listen": "127.0.0.1:0"}, "device": "cpu"}
    path.write_text(json.dumps(defaults | settings))
    return path


def samples(exposition, name, **labels):
    """The samples of one metric that have the given labels."""
    lines = [it for it in exposition.splitlines() if re.match(rf"{name}[{{ ]", it)]
    return [
        sample
        for family in text_string_to_metric_families("\n".join(lines))
        for sample in family.samples
        if labels.items() <= sample.labels.items()
    ]


class Daemon:
    def __init__(self, process, log_path):
        self.process = process
        self._log_path = log_path

    @property
    def log(self):
        return self._log_path.read_text()

    @property
    def url(self):
        return self.wait_for_log(r"listening on (http://\S+)")[1]

    def get(self, path, **params):
        return requests.get(self.url + path, params=params, timeout=PATIENCE)

    def rows(self, **filters):
        return self.get("/api/v1/forecast", **filters).json()

    def metric(self, name, **labels):
        """The values of the matching series."""
        return [it.value for it in samples(self.get("/metrics").text, name, **labels)]

    def wait_for(self, condition, what="the condition"):
        """The first true result. If the daemon dies, this fails at once and shows its log."""

        def while_alive():
            exited = self.process.poll() is not None
            result = condition()
            assert result or not exited, f"flared exited with {self.process.returncode}"
            return result

        try:
            return eventually(while_alive, PATIENCE)
        except AssertionError as error:
            raise AssertionError(f"waiting for {what}: {error}\n{self.log}") from None

    def wait_for_log(self, pattern):
        return self.wait_for(lambda: re.search(pattern, self.log), f"{pattern!r} in the log")

    def wait_until_ready(self):
        self.wait_for(lambda: self.get("/readyz").ok, "the first forecast")

    def stop(self, number=signal.SIGTERM):
        """Send a signal and return the exit status."""
        self.process.send_signal(number)
        return self.process.wait(timeout=30)


@contextmanager
def running_daemon(config, *, env=None, command=("run",), program=(sys.executable, "-m", "flared")):
    """Start flared with a configuration file. It is killed on leaving, if it is still running."""
    log_path = config.with_name(f"flared-{time.monotonic_ns()}.log")
    with log_path.open("w") as log:
        process = subprocess.Popen(
            [*program, "--config", str(config), *command],
            env={**os.environ, **(env or {})},
            stdout=log,
            stderr=log,
        )
    try:
        yield Daemon(process, log_path)
    finally:
        process.kill()
        process.wait()
