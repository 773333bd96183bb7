import json
import os
import re
import subprocess
import sys

import pytest
import requests

from tests.support import DEAD_URL
from tests.support.upstream import FakeUpstream


@pytest.mark.timeout(180)
@pytest.mark.slow
def test_the_demo_forecasts_and_alerts_and_touches_nothing_real(tmp_path):
    scratch, real = tmp_path / "scratch", tmp_path / "real"
    scratch.mkdir()
    with FakeUpstream() as configured:
        env = {
            **os.environ,
            **configured.env(),
            "FLARED_HTTP__LISTEN": "127.0.0.1:0",
            "FLARED_STATE_DIR": str(real),
            "FLARED_ALERTS__SINKS": json.dumps([{"type": "webhook", "url": configured.url}]),
            "FLARED_FORECAST__OFFICIAL": "a-plugins-model",
            "TMPDIR": str(scratch),
            "http_proxy": DEAD_URL,
            "no_proxy": "",
        }
        command = [sys.executable, "-m", "flared", "demo"]
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as demo:
            try:
                log = ""
                while not ("M5 flare" in log and "sharp+history" in log):
                    line = demo.stderr.readline()
                    log += line
                    assert "[simulated]" in line, log
                    assert log.count("forecast, 0h-24h") < 5, log
                url = re.search(r"listening on (\S+)", log)[1]
                rows = requests.get(f"{url}/api/v1/forecast", timeout=60).json()
            finally:
                demo.terminate()
    assert demo.returncode == 0
    regions = [it for it in rows if it["scope"] == "region" and it["model"] == "consensus"]
    assert len({it["harp"] for it in regions}) > 3
    assert (configured.requests, real.exists(), list(scratch.iterdir())) == ([], False, [])
