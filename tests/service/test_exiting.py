import subprocess
import sys

import pytest

PROGRAM = """
import atexit, os, sys, threading
from flared.service.exiting import keeping_exit_status

with keeping_exit_status():
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import numpy, onnxruntime, onnxruntime.datasets

    session = onnxruntime.InferenceSession(onnxruntime.datasets.get_example("sigmoid.onnx"))
    started = threading.Event()

    def predict():
        while session.run(None, {"x": numpy.zeros((3, 4, 5), "float32")}):
            started.set()

    threading.Thread(target=predict, daemon=True).start()
    started.wait()
    atexit.register(print, "cleaned up")
"""


@pytest.mark.parametrize(
    ("ending", "status"),
    [("pass", 0), ("sys.exit()", 0), ("sys.exit(2)", 2), ("sys.exit('why')", 1), ("1 / 0", 1)],
)
def test_a_model_that_is_still_running_does_not_abort_the_exit(ending, status):
    command = [sys.executable, "-c", f"{PROGRAM}    {ending}"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (result.returncode, result.stdout) == (status, "cleaned up\n")
