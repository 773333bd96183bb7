"""Where onnxruntime really ran each node, by its own profile."""

import json
from pathlib import Path

import numpy as np
import pytest

from flared.plugin import runtime
from flared.plugin.runtime import Runtime


def check_on_device(work, *, device, folder, rtol=0, atol=0):
    """``work(runtime)`` gives the CPU's results on the device, and the device does all the sums."""
    expected = work(Runtime("cpu"))
    on_device = Runtime(device)
    provider = on_device.provider
    found, nodes = profiled(lambda: work(on_device), folder)
    for own, cpus in zip(_arrays(found), _arrays(expected), strict=True):
        np.testing.assert_allclose(own, cpus, rtol=rtol, atol=atol)
    check_placement(nodes, provider)


def check_placement(nodes, provider):
    assert nodes, "no graph was run"
    strays = {
        it["op_name"]
        for it in nodes
        if it["op_name"].startswith("Memcpy") or (it["provider"] != provider and not _is_shape(it))
    }
    assert not strays, f"{', '.join(sorted(strays))} did not stay on {provider}"


def profiled(work, folder):
    """The result, and the record of each node that ran in a graph loaded meanwhile."""
    onnxruntime, sessions = runtime._onnxruntime(), []
    load = onnxruntime.InferenceSession

    def load_with_profile(graph, options, **more):
        options.enable_profiling = True
        options.profile_file_prefix = str(folder / f"profile-{len(sessions)}")
        sessions.append(load(graph, options, **more))
        return sessions[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(onnxruntime, "InferenceSession", load_with_profile)
        result = work()
    events = [it for each in sessions for it in json.loads(Path(each.end_profiling()).read_text())]
    return result, [it["args"] for it in events if it["name"].endswith("_kernel_time")]


def _is_shape(node):
    """onnxruntime keeps arithmetic on shapes on the CPU, on purpose."""
    return all(set(it) == {"int64"} for it in node["output_type_shape"])


def _arrays(result):
    return result if isinstance(result, tuple) else (result,)
