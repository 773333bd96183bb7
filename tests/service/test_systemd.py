import os
import shutil
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from flared.config.loading import SYSTEM_CONFIG, SYSTEM_STATE
from flared.service.systemd import notify, watchdog_interval
from tests.support import ROOT

UNITS = ROOT / "systemd"


@pytest.mark.skipif(sys.platform != "linux", reason="abstract sockets are Linux's")
def test_notifications_reach_an_abstract_socket(monkeypatch):
    name = f"flared-test-{uuid.uuid4()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{name}")
        manager.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
        notify("READY=1")
        assert manager.recv(100) == b"READY=1"


def test_a_manager_that_has_gone_is_only_logged(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "gone"))
    notify("WATCHDOG=1")
    assert "cannot tell systemd" in caplog.text


def test_the_watchdog_is_pinged_at_half_its_timeout_if_it_is_ours(monkeypatch):
    monkeypatch.delenv("WATCHDOG_USEC", raising=False)
    monkeypatch.delenv("WATCHDOG_PID", raising=False)
    assert watchdog_interval() is None
    monkeypatch.setenv("WATCHDOG_USEC", "30000000")
    assert watchdog_interval() == 15
    monkeypatch.setenv("WATCHDOG_PID", str(os.getpid()))
    assert watchdog_interval() == 15
    monkeypatch.setenv("WATCHDOG_PID", str(os.getppid()))
    assert watchdog_interval() is None


def test_the_unit_and_a_shell_use_the_same_configuration_and_store():
    lines = (UNITS / "flared.service").read_text().splitlines()
    assert f"ExecStart=/opt/flared/bin/flared --config {SYSTEM_CONFIG} run" in lines
    assert f"StateDirectory={SYSTEM_STATE.relative_to('/var/lib')}" in lines


def analyze(*arguments):
    return subprocess.run(
        ["systemd-analyze", *map(str, arguments)], capture_output=True, text=True, check=False
    )


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("drop_ins", [[], ["gpu.conf", "credentials.conf"]])
def test_the_unit_is_valid_and_its_exposure_is_at_most_2(tmp_path, drop_ins):
    unit = tmp_path / "flared.service"
    text = "\n".join((UNITS / it).read_text() for it in [unit.name, *drop_ins])
    unit.write_text(text.replace("/opt/flared/bin", str(Path(sys.executable).parent)))

    verified = analyze("verify", "--recursive-errors=no", unit)
    assert verified.returncode == 0, verified.stderr
    scored = analyze("security", "--offline=true", "--threshold=20", unit)
    assert scored.returncode == 0, scored.stdout
