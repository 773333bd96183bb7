"""Fitting a rate network: a linear map plus one small hidden layer, by Adam."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from flared.config.fields import Section
from flared.domain.arrays import Floats
from flared.domain.targets import Targets
from flared.models.consensus.rates import SLOPES, SPANS, depth, exposure
from flared.represent.graph import GraphBuilder

_BATCH = 512
_LEARNING_RATE = 0.01


class NetworkSettings(Section):
    """``ridge`` is the penalty on the weights, for each sample.

    ``detail`` scales what differs between lead times and sizes: the smaller it is, the more the
    many C flares of the first day inform the rest.
    """

    dispersion: float = Field(gt=0)
    hidden: int = Field(12, ge=1)
    ridge: float = Field(1e-4, ge=0)
    detail: float = Field(0.3, gt=0)
    steps: int = Field(2000, ge=1)
    members: int = Field(4, ge=1)


@dataclass(frozen=True)
class Examples:
    """``labels`` are shaped (samples, classes, windows), with NaN where unknown.

    ``seen``, shaped (samples, classes), is the share of flares that the labels can see.
    """

    inputs: Floats
    labels: Floats
    seen: Floats
    targets: Targets


def fit_network(examples: Examples, settings: NetworkSettings, seed: int) -> bytes:
    """The ONNX graph of several networks from different starts, with their outputs averaged."""
    mixing = _mixing(settings.detail)
    members = [
        _descend(examples, settings, mixing, np.random.default_rng([seed, member]))
        for member in range(settings.members)
    ]
    first, first_bias, second, direct, bias = zip(*members, strict=True)
    graph = GraphBuilder(examples.inputs.shape[1])
    hidden = graph("Tanh", graph("Gemm", graph.input, np.hstack(first), np.hstack(first_bias)))
    linear = graph("Gemm", graph.input, np.mean(direct, axis=0) @ mixing, np.mean(bias, axis=0))
    return graph.finish(graph("Gemm", hidden, np.vstack(second) @ mixing / len(members), linear))


def loss_gradient(
    parameters: Floats,
    labels: Floats,
    seen: Floats,
    spans: Floats,
    sizes: Floats,
    dispersion: float,
) -> Floats:
    """The gradient in ``parameters`` of each sample's log loss, summed over its known labels."""
    rates, slopes = np.split(np.exp(np.minimum(parameters, 8)), [SPANS], axis=1)
    totals = rates @ spans
    expected = (seen * np.exp(-slopes @ sizes))[:, :, None] * totals[:, None, :] + 1e-12
    hazard = dispersion * np.log1p(expected / dispersion)
    by_hazard = np.nan_to_num(1 + labels / np.expm1(-hazard))
    by_log_expected = by_hazard * expected / (1 + expected / dispersion)
    by_rate = rates * ((by_log_expected.sum(axis=1) / totals) @ spans.T)
    return np.hstack([by_rate, -slopes * (by_log_expected.sum(axis=2) @ sizes.T)])


def _mixing(detail: float) -> Floats:
    """From what the network learns (level, fading, steepness, the rest) to rates and slopes."""
    level = np.append(np.ones(SPANS), np.zeros(SLOPES))
    fade = np.append(np.linspace(-1, 1, SPANS), np.zeros(SLOPES))
    rest = np.diag(np.append(np.ones(SPANS), np.full(SLOPES, 0.3)))
    return np.vstack([level, detail * fade, detail * (1 - level), detail * 0.5 * rest], dtype="f4")


def _descend(
    examples: Examples, settings: NetworkSettings, mixing: Floats, random: np.random.Generator
) -> list[Floats]:
    count, width = examples.inputs.shape
    spans, sizes = exposure(examples.targets).astype("f4"), depth(examples.targets).astype("f4")
    weights = [
        random.normal(0, 0.5 / np.sqrt(width), (width, settings.hidden)).astype("f4"),
        random.normal(0, 0.5, settings.hidden).astype("f4"),
        random.normal(0, 0.1, (settings.hidden, len(mixing))).astype("f4"),
        np.zeros((width, len(mixing)), "f4"),
        mixing[0] * np.float32(np.log(np.nanmean(examples.labels[:, 0]) + 1e-3)),
    ]
    first, first_bias, second, direct, bias = weights
    momenta, scales = ([np.zeros_like(it) for it in weights] for _ in range(2))
    ridges = (settings.ridge, 0, settings.ridge, settings.ridge, 0)
    for step in range(1, settings.steps + 1):
        rows = random.integers(count, size=_BATCH)
        inputs = examples.inputs[rows]
        hidden = np.tanh(inputs @ first + first_bias)
        parameters = (hidden @ second + inputs @ direct) @ mixing + bias
        by_output = loss_gradient(
            parameters,
            examples.labels[rows],
            examples.seen[rows],
            spans,
            sizes,
            settings.dispersion,
        ) / (_BATCH * spans.shape[1])
        by_unmixed = by_output @ mixing.T
        by_hidden = (by_unmixed @ second.T) * (1 - hidden**2)
        gradients = (
            inputs.T @ by_hidden,
            by_hidden.sum(axis=0),
            hidden.T @ by_unmixed,
            inputs.T @ by_unmixed,
            by_output.sum(axis=0),
        )
        pace = _LEARNING_RATE * (1 - step / (settings.steps + 1)) * (1 - 0.99**step) ** 0.5
        for weight, gradient, ridge, momentum, scale in zip(
            weights, gradients, ridges, momenta, scales, strict=True
        ):
            gradient += ridge * weight
            momentum += 0.1 * (gradient - momentum)
            scale += 0.01 * (gradient**2 - scale)
            weight -= pace * momentum / (np.sqrt(scale) + 1e-8)
    return weights
