"""What the networks are made of, with parameters named as deguv's files name them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from types import SimpleNamespace

import torch
from torch import Tensor, nn
from torch.nn import functional

Relu = Callable[[Tensor], Tensor]


class Norm(nn.Module):
    def __init__(self, width: int, epsilon: float) -> None:
        super().__init__()
        self.gain, self.offset = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))
        self.epsilon = epsilon

    def forward(self, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], self.gain, self.offset, self.epsilon)


class Dense(nn.Linear):
    """A linear layer, with LayerNorm after it if asked."""

    def __init__(self, inputs: int, outputs: int, normalise: bool) -> None:
        super().__init__(inputs, outputs)
        self.gain = nn.Parameter(torch.ones(outputs)) if normalise else None
        self.offset = nn.Parameter(torch.zeros(outputs)) if normalise else None

    def forward(self, x: Tensor) -> Tensor:
        x = super().forward(x)
        if self.gain is None:
            return x
        return functional.layer_norm(x, x.shape[1:], self.gain, self.offset)


class Head(nn.ModuleList):
    def __init__(self, inputs: int, outputs: int, config: SimpleNamespace) -> None:
        sizes = [inputs, *config.hidden_sizes]
        hidden = [Dense(a, b, config.hidden_layer_norm) for a, b in pairwise(sizes)]
        super().__init__([*hidden, Dense(sizes[-1], outputs, normalise=False)])

    def forward(self, x: Tensor, relu: Relu = torch.relu) -> Tensor:
        *hidden, last = self
        for layer in hidden:
            x = relu(layer(x))
        output: Tensor = last(x)
        return output.float() if output.dtype == torch.bfloat16 else output


class Network(nn.Module):
    """Convolutions and a projection, each optional."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = 0
        self.projection: Dense | None = None

    def add_convolution(self, layer: nn.Conv2d) -> None:
        self.add_module(f"conv{self.convolutions}", layer)
        self.convolutions += 1

    def add_projection(self, wanted: bool, inputs: int, config: SimpleNamespace) -> int:
        """Returns the width of what `project` gives."""
        if not wanted or config.projection_size == 0:
            return inputs
        self.projection = Dense(inputs, config.projection_size, normalise=True)
        return int(config.projection_size)

    def convolve(self, x: Tensor, layers: Sequence[int], relu: Relu = torch.relu_) -> Tensor:
        for i in layers:
            x = getattr(self, f"conv{i}")(relu(x) if i > 0 else x)
        return x

    def project(self, x: Tensor) -> Tensor:
        return x if self.projection is None else torch.tanh(self.projection(x))


def from_deguv(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Reorders weights from deguv's layouts, which have outputs last, to torch.nn's."""
    orders = {2: (1, 0), 4: (3, 2, 0, 1)}
    return {
        name: tensor.permute(orders[tensor.dim()]) if name.endswith(".weight") else tensor
        for name, tensor in tensors.items()
    }
