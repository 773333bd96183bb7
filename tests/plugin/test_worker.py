import ctypes
import os
import subprocess
import sys
import time

import psutil
import pytest

from flared.config.settings import Settings
from flared.plugin.errors import PluginError
from flared.plugin.limits import Limits
from flared.plugin.worker import Worker
from tests.support.plugins import CRASHES, is_alive
from tests.support.webhook import eventually


@pytest.fixture
def start():
    class Host:
        def run(self, code):
            modules = {"ctypes": ctypes, "os": os, "subprocess": subprocess, "sys": sys}
            return eval(code, modules | {"time": time})

    workers = []

    def start(limits=None, linger=None):
        workers.append(Worker(Host, "<string>", limits or Limits(60, 200 * 10**6), linger))
        return workers[-1]

    yield start
    for worker in workers:
        worker.close()


@pytest.mark.parametrize("fault", CRASHES)
def test_a_fault_is_named_and_the_next_call_works(start, fault):
    code, message = CRASHES[fault]
    worker = start(Limits(1, None) if fault == "hangs" else None)
    with pytest.raises(PluginError, match=message):
        worker.call("run", code)
    assert worker.call("run", "6 * 7", deadlines=60) == 42


def test_an_error_names_the_plugins_line(start):
    with pytest.raises(PluginError, match=r"KeyError: 'a' \(<string>, line 1\)") as caught:
        start().call("run", "{}['a']")
    assert caught.value.was(LookupError)


@pytest.mark.parametrize("escapes", [False, True])
def test_children_end_with_their_worker(start, escapes):
    worker = start()
    spawn = f"subprocess.Popen(['sleep', '600'], start_new_session={escapes}).pid"
    child = psutil.Process(worker.call("run", spawn))
    if escapes:
        worker.close()
    else:
        with pytest.raises(PluginError):
            worker.call("run", "os._exit(1)")
    eventually(lambda: not is_alive(child))


def test_a_child_counts_towards_the_memory(start):
    eat = "import time; kept = b'x' * 300_000_000; time.sleep(600)"
    with pytest.raises(PluginError, match="200 MB of memory"):
        start().call("run", f"subprocess.run([sys.executable, '-c', {eat!r}])")


def test_an_idle_worker_ends_and_a_killed_one_comes_back(start):
    worker = start(linger=0.1)
    first = psutil.Process(worker.call("run", "os.getpid()"))
    eventually(lambda: not is_alive(first))
    assert worker.call("run", "os.getpid()") != first.pid


def test_the_sinks_secrets_are_hidden(start, tmp_path, monkeypatch):
    for name in ("CHAT_URL", "CREDENTIALS_DIRECTORY", "NOTIFY_SOCKET", "HARMLESS"):
        monkeypatch.setenv(name, "hunter2")
    sinks = [{"type": "apprise", "url": "${CHAT_URL}"}]
    worker = start(Limits.of("any", Settings(state_dir=tmp_path, alerts={"sinks": sinks})))
    assert worker.call("run", "[k for k, v in os.environ.items() if v == 'hunter2']") == [
        "HARMLESS"
    ]
