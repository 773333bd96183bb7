"""Recurrent and graph networks: trained by torch, and written out as ONNX graphs."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from flared.domain.arrays import Floats, Mask
from flared.domain.errors import ConfigError
from flared.plugin.options import Options
from flared.represent.chunks import need_series
from flared.represent.graph import GraphBuilder
from flared.train.research import research_extra

with research_extra():
    import torch
    from torch import Tensor, nn

# torch orders an LSTM's gates input, forget, cell, output; ONNX input, output, forget, cell.
_GATES = {"LSTM": [0, 3, 1, 2], "RNN": [0]}


class Network(nn.Module):
    """Gives the log-odds of a flare."""

    @abstractmethod
    def write(self, graph: GraphBuilder) -> str:
        """Add the same computation to a graph."""


class _Trained(Options):
    """By Adam, on binary cross-entropy."""

    epochs: int = Field(10, ge=1)
    rate: float = Field(1e-3, gt=0)
    batch: int = Field(32, ge=1)
    hidden: int = Field(64, ge=1, le=4096)

    def fit(self, features: Floats, labels: Mask, seed: int) -> bytes:
        graph = GraphBuilder(*features.shape[1:])
        return graph.finish(self.train(features, labels, seed).write(graph))

    def train(self, features: Floats, labels: Mask, seed: int) -> Network:
        inputs, truth = (torch.tensor(it, dtype=torch.float32) for it in (features, labels))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            network = self._network(features.shape[1:])
            optimiser = torch.optim.Adam(network.parameters(), self.rate, fused=True)
            for _ in range(self.epochs):
                for rows in torch.split(torch.randperm(len(inputs)), self.batch):
                    optimiser.zero_grad()
                    nn.BCEWithLogitsLoss()(network(inputs[rows])[:, 0], truth[rows]).backward()
                    optimiser.step()
        return network.eval()

    @abstractmethod
    def _network(self, shape: tuple[int, ...]) -> Network: ...


class Lstm(_Trained):
    def _network(self, shape: tuple[int, ...]) -> Network:
        need_series("lstm", shape, 1)
        return _Recurrent(nn.LSTM(shape[0], self.hidden))


class Rnn(_Trained):
    def _network(self, shape: tuple[int, ...]) -> Network:
        need_series("rnn", shape, 1)
        return _Recurrent(nn.RNN(shape[0], self.hidden))


class Gcn(_Trained):
    epochs: int = Field(20, ge=1)
    rate: float = Field(1e-2, gt=0)
    output: int = Field(32, ge=1, le=4096)
    dropout: float = Field(0.5, ge=0, lt=1)

    def _network(self, shape: tuple[int, ...]) -> Network:
        if len(shape) != 2 or shape[1] <= shape[0]:
            raise ConfigError(
                f"gcn reads a graph with its nodes' series, not samples shaped {shape}; use "
                "representation: {correlation-graph: {attributes: true}}"
            )
        return _Convolutional(shape[0], shape[1] - shape[0], self)


class _Recurrent(Network):
    """Reads a window from its oldest step, and decides by its last hidden state."""

    def __init__(self, cell: nn.LSTM | nn.RNN) -> None:
        super().__init__()
        self.cell, self.head = cell, nn.Linear(cell.hidden_size, 1)

    def forward(self, windows: Tensor) -> Tensor:
        return self.head(self.cell(windows.permute(2, 0, 1))[0][-1])

    def write(self, graph: GraphBuilder) -> str:
        operator, size = type(self.cell).__name__, self.cell.hidden_size
        rows = (np.array(_GATES[operator])[:, None] * size + np.arange(size)).ravel()
        weights, recurrence, *biases = (_array(it)[None, rows] for it in self.cell.parameters())
        series = graph("Transpose", graph.input, perm=[2, 0, 1])
        _, last = graph.several(
            operator, 2, series, weights, recurrence, np.hstack(biases), hidden_size=size
        )
        return _dense(graph, graph("Squeeze", last, [0]), self.head)


class _Convolutional(Network):
    """Two layers, each of which reads a node's own state and its neighbours' weighted mean."""

    def __init__(self, nodes: int, steps: int, options: Gcn) -> None:
        super().__init__()
        self.nodes, self.steps = nodes, steps
        self.first = nn.Linear(2 * steps, options.hidden)
        self.dropout = nn.Dropout(options.dropout)
        self.second = nn.Linear(2 * options.hidden, options.output)
        self.head = nn.Linear(options.output, 1)

    def forward(self, graphs: Tensor) -> Tensor:
        adjacency, state = graphs[:, :, : self.nodes], graphs[:, :, self.nodes :]
        mixing = adjacency / adjacency.sign().sum(dim=2, keepdim=True).clamp(min=1)
        state = self.dropout(self.first(torch.cat([mixing @ state, state], dim=2)).relu())
        state = self.second(torch.cat([mixing @ state, state], dim=2)).relu()
        return self.head(state.mean(dim=1))

    def write(self, graph: GraphBuilder) -> str:
        adjacency, state = graph.several("Split", 2, graph.input, [self.nodes, self.steps], axis=2)
        degree = graph("ReduceSum", graph("Sign", adjacency), [2])
        mixing = graph("Div", adjacency, graph("Max", degree, 1.0))
        for layer in (self.first, self.second):
            both = graph("Concat", graph("MatMul", mixing, state), state, axis=2)
            state = graph("Relu", _dense(graph, both, layer))
        return _dense(graph, graph("ReduceMean", state, [1], keepdims=0), self.head)


def _dense(graph: GraphBuilder, value: str, layer: nn.Linear) -> str:
    return graph("Add", graph("MatMul", value, _array(layer.weight).T), _array(layer.bias))


def _array(parameter: Tensor) -> Floats:
    return parameter.detach().numpy()
