"""Other people's programs, on loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
import requests

from tests.support.webhook import eventually


def program(name):
    """Its path. Without it a test is skipped, unless this is CI."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}: see .ci/run")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def running_alertmanager(config, data):
    options = f"--config.file={config}", f"--storage.path={data}", "--cluster.listen-address="
    return _serving("prometheus-alertmanager", *options)


def running_prometheus(config, data, *options):
    return _serving(
        "prometheus", f"--config.file={config}", f"--storage.tsdb.path={data}", *options
    )


@contextmanager
def _serving(name, *options):
    """Its address, once it is ready."""
    address = f"127.0.0.1:{free_port()}"

    def is_ready():
        assert process.poll() is None, f"{name} exited"
        try:
            return requests.get(f"http://{address}/-/ready", timeout=30).ok
        except requests.ConnectionError:
            return False

    with subprocess.Popen([program(name), f"--web.listen-address={address}", *options]) as process:
        try:
            eventually(is_ready)
            yield f"http://{address}"
        finally:
            process.kill()
