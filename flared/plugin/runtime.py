"""Runs ONNX graphs on the configured device."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import distributions
from typing import Any

import numpy as np

from flared.config.settings import Device
from flared.domain.arrays import Floats
from flared.domain.errors import ConfigError, ModelError

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"

_FATAL_ONLY = 4
_ALL_CORES = 0


def _onnxruntime() -> Any:
    # onnxruntime reports usage to its maker unless this is set before it is first imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    return onnxruntime


class Graph:
    """A loaded ONNX graph with one input, whose first axis is the batch."""

    def __init__(self, session: Any) -> None:
        self._session = session
        self.metadata: dict[str, str] = session.get_modelmeta().custom_metadata_map
        inputs = session.get_inputs()
        if len(inputs) != 1:
            raise ModelError(
                f"the graph has {len(inputs)} inputs; export it with one array as input"
            )
        self._input, self._output = inputs[0].name, session.get_outputs()[0].name
        self._sample_shape = inputs[0].shape[1:]
        self._dtype = np.float64 if inputs[0].type == "tensor(double)" else np.float32

    def __call__(self, batch: Floats, *, chunk: int = 2048) -> Floats:
        """The graph's first output."""
        return self.outputs(batch, chunk=chunk)[0]

    def outputs(self, batch: Floats, *, chunk: int = 2048) -> list[Floats]:
        """Every output. Running ``chunk`` rows at a time keeps intermediates in the cache."""
        parts = [self._run(batch[first : first + chunk]) for first in range(0, len(batch), chunk)]
        return parts[0] if len(parts) == 1 else list(map(np.concatenate, zip(*parts, strict=True)))

    def fill(self, out: Floats, batch: Floats) -> None:
        """Write the first output straight into an array of its shape."""
        assert out.flags.c_contiguous
        samples, binding = np.ascontiguousarray(batch, self._dtype), self._session.io_binding()
        binding.bind_cpu_input(self._input, samples)
        binding.bind_output(self._output, "cpu", 0, out.dtype, out.shape, out.ctypes.data)
        with self._explained(batch):
            self._session.run_with_iobinding(binding)

    @contextmanager
    def _explained(self, batch: Floats) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(
                f"the graph takes samples shaped {tuple(self._sample_shape)}, and failed on "
                f"{len(batch)} shaped {batch.shape[1:]}: {' '.join(str(error).split())}"
            ) from error

    def _run(self, batch: Floats) -> list[Floats]:
        with self._explained(batch):
            outputs = self._session.run(
                None, {self._input: np.ascontiguousarray(batch, self._dtype)}
            )
        # skl2onnx by default gives each sample a mapping from its labels to their probabilities.
        return [
            np.array([list(row.values()) for row in it]) if isinstance(it, list) else it
            for it in outputs
        ]


class Runtime:
    def __init__(self, device: Device = "auto") -> None:
        self.device = device

    @cached_property
    def provider(self) -> str:
        """The execution provider in use. Raises if ``cuda`` was asked for and does not load."""
        if self.device == "cpu":
            return CPU
        if (problem := _cuda_problem()) is None:
            return CUDA
        if self.device == "cuda":
            raise ConfigError(
                f"device: 'cuda': CUDA did not load ({problem}). Install an NVIDIA driver and "
                "flared's cuda extra, or set device to auto or cpu."
            )
        return CPU

    def load(self, graph: bytes) -> Graph:
        """Load a serialised graph. It cannot refer to files of weights."""
        provider = self.provider
        try:
            session = _session(graph, provider)
        except Exception as error:
            raise ModelError(
                "a graph cannot be loaded; it must be one whole ONNX file, with its weights inside "
                f"({' '.join(str(error).split())})"
            ) from error
        return Graph(session)


def _session(graph: bytes, provider: str) -> Any:
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    # As numpy and torch do. joblib sets this in its workers, so that they do not crowd each other.
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else _ALL_CORES
    # A daemon holds many graphs and is idle between cycles.
    options.enable_cpu_mem_arena = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Without this, a graph could name a file of weights under the current folder.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    # TensorFloat-32 would make CUDA's answers differ from the CPU's in the third digit.
    providers = [(CUDA, {"use_tf32": "0"}), CPU] if provider == CUDA else [CPU]
    return onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=False)


def _cuda_problem() -> str | None:
    """Why CUDA cannot be used. The GPU build lists it as available even where it cannot load."""
    from onnx import parser

    onnxruntime = _onnxruntime()
    if CUDA not in onnxruntime.get_available_providers():
        return "this build of onnxruntime has no CUDA provider"
    probe = parser.parse_model(
        '<ir_version: 9, opset_import: ["": 18]> probe (float[1] x) => (float[1] y) {y = Neg(x)}'
    )
    try:
        if any(distributions(name="nvidia-cudnn-cu13")):
            onnxruntime.preload_dlls()
        session = _session(probe.SerializeToString(), CUDA)
        session.run(None, {"x": np.zeros(1, np.float32)})
    except Exception as error:  # onnxruntime's errors share no base class
        return str(error).strip().splitlines()[0]
    return None if CUDA in session.get_providers() else "its libraries or a GPU are missing"
