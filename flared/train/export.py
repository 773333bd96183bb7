"""From a fitted scikit-learn or torch model to a model folder, checked against its source."""

import copy
from collections.abc import Mapping, Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import onnx
import pandas as pd
from numpy.typing import ArrayLike

from flared.config.documents import validate
from flared.domain.arrays import Floats
from flared.domain.errors import ModelError
from flared.models.classifier import BINDING, score
from flared.models.folder import ModelFolder
from flared.models.manifest import ClassifierManifest
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime

_OPSET = 18


def export_model(
    models: Mapping[str | tuple[str, ...], Any],
    folder: str | PathLike[str],
    sample: ArrayLike,
    *,
    keywords: Sequence[str] | None = None,
    window: str = "0h-24h",
    preprocess: Sequence[str] = (),
    trained_on: tuple[str, str] | None = None,
    tolerance: float = 1e-4,
    **card: Any,
) -> float:
    """Write a model folder, and return the largest difference between its answers and the source's.

    Nothing is written if that is over ``tolerance``.

    Args:
        models: By flare class, a binary scikit-learn classifier or a torch module that gives
            probabilities. A module with a column for each of several classes has them as its key.
        sample: Inputs as the models take them, to compare on. A data frame whose columns are SHARP
            keywords, an array shaped (samples, keywords), or (samples, keywords, steps).
        keywords: The names of an array's keywords, in order.
        preprocess: What was done to the raw keywords before the models saw them, as ``["log"]``.
        trained_on: The start and end of the training period.
        card: ``description``, ``calibrated`` and ``alert_thresholds``, for the manifest.
    """
    keywords, inputs = _named(sample, keywords, list(models.values()))
    steps = inputs.shape[2] if inputs.ndim == 3 else 1
    sources = {(key,) if isinstance(key, str) else key: it for key, it in models.items()}
    outputs = [
        {
            "class": name,
            "window": window,
            "graph": _file(key),
            "column": column if key[1:] else None,
        }
        for key in sources
        for column, name in enumerate(key)
    ]
    document = {
        "input": {"sharp": keywords, "steps": steps},
        "preprocess": [*preprocess, *(["interpolate"] if steps > 1 else [])],
        "representation": ["vlt"] if inputs.ndim == 2 else [],
        "outputs": outputs,
        "trained_on": trained_on and dict(zip(("start", "end"), trained_on, strict=True)),
    }
    manifest = validate(ClassifierManifest, document | card, "the export")
    runtime = Runtime("cpu")
    probe = np.ones((2, *manifest.input.shape), np.float32)
    if manifest.fit(probe, np.array([False, True]), Registry.built_in(), runtime)[1]:
        raise ModelError("preprocess takes only steps that learn nothing; put scaling in the model")

    graphs, differences = {}, []
    for key, model in sources.items():
        convert = _from_sklearn if hasattr(model, "predict_proba") else from_torch
        proto, expected = convert(model, inputs)
        _check_probabilities(expected, key)
        proto.metadata_props.add(key=BINDING, value=" ".join(manifest.input.channels))
        graphs[_file(key)] = proto.SerializeToString()
        graph = runtime.load(graphs[_file(key)])
        for column in range(len(key)):
            served = score(graph, inputs, column if key[1:] else None)
            differences.append(np.abs(served - expected[:, column - len(key)]).max())
    if not (difference := float(np.max(differences))) <= tolerance:
        raise ModelError(
            f"the exported model differs from its source by up to {difference:.2g}, so nothing was "
            "written. Graphs use 32-bit floats: fit on those, and on logarithms of large keywords."
        )
    ModelFolder(manifest, graphs, {}).write(Path(folder))
    return difference


def _file(classes: tuple[str, ...]) -> str:
    return f"{'_'.join(classes)}.onnx"


def _named(
    sample: Any, keywords: Sequence[str] | None, models: list[Any]
) -> tuple[list[str], Floats]:
    """The keywords in the order in which the models take them, and the sample in that order."""
    orders = {tuple(it.feature_names_in_) for it in models if hasattr(it, "feature_names_in_")}
    orders |= {tuple(keywords)} if keywords else set()
    if isinstance(sample, pd.DataFrame):
        orders = orders or {tuple(sample.columns)}
    if len(orders) != 1:
        found = "; ".join(sorted(" ".join(map(str, it)) for it in orders)) or "none"
        raise ModelError(
            f"give keywords, in the one order in which the models were fitted: {found}"
        )
    names = list(orders.pop())
    if isinstance(sample, pd.DataFrame):
        if missing := [it for it in names if it not in sample]:
            raise ModelError(f"the sample has no column {missing[0]}")
        sample = sample[names]
    inputs = np.asarray(sample, np.float32)
    if inputs.ndim not in (2, 3) or inputs.shape[1] != len(names) or len(inputs) < 2:
        raise ModelError(f"the sample is shaped {inputs.shape}; give rows of {len(names)} keywords")
    if not np.isfinite(inputs).all():
        raise ModelError("the sample has gaps; drop those rows")
    return names, inputs


def _check_probabilities(answers: Floats, classes: tuple[str, ...]) -> None:
    if answers.shape[1] not in ((len(classes),) if classes[1:] else (1, 2)):
        raise ModelError(f"the model gives {answers.shape[1]} columns for {', '.join(classes)}")
    if not ((answers >= 0) & (answers <= 1)).all():
        raise ModelError("the model does not give probabilities; end it with a sigmoid or softmax")


def _from_sklearn(model: Any, inputs: Floats) -> tuple[onnx.ModelProto, Floats]:
    if list(model.classes_) != [0, 1]:
        raise ModelError(
            f"its labels are {list(model.classes_)}; fit it with 1 for a flare, else 0"
        )
    convert, names = _converter("skl2onnx").to_onnx, getattr(model, "feature_names_in_", None)
    try:
        proto = convert(model, inputs[:1], options={"zipmap": False}, target_opset=_OPSET)
    except (RuntimeError, TypeError, ValueError) as error:
        raise ModelError(f"skl2onnx cannot convert the model: {error}") from error
    return proto, model.predict_proba(
        inputs if names is None else pd.DataFrame(inputs, columns=names)
    )


def from_torch(model: Any, inputs: Floats) -> tuple[onnx.ModelProto, Floats]:
    """A module's graph, and its own answers to the inputs."""
    if not hasattr(model, "forward"):
        raise ModelError(f"a {type(model).__name__} has no predict_proba, and is no torch module")
    import torch

    _converter("onnxscript")
    model, batch = copy.deepcopy(model).cpu().float().eval(), torch.tensor(inputs)
    program = torch.onnx.export(
        model,
        (batch[:2],),
        dynamo=True,
        dynamic_shapes=({0: torch.export.Dim.DYNAMIC},),
        opset_version=_OPSET,
        verbose=False,
    )
    assert program
    proto = program.model_proto
    # The exporter notes the source of each node, with the paths of this machine's files.
    for node in proto.graph.node:
        del node.metadata_props[:]
    with torch.no_grad():
        return proto, model(batch).numpy().reshape(len(inputs), -1)


def _converter(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError as error:
        raise ModelError(f"exporting needs {name}: pip install 'flared[export]'") from error
