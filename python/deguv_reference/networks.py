"""The networks as torch.nn modules, with parameters named as deguv's files name them."""

import math
from collections.abc import Mapping
from itertools import pairwise
from types import SimpleNamespace

import torch
from torch import Tensor, nn
from torch.nn import functional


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

    def forward(self, x: Tensor) -> Tensor:
        *hidden, last = self
        for layer in hidden:
            x = layer(x).relu()
        output: Tensor = last(x)
        return output.float()


class Network(nn.Module):
    """What the four networks are made of: convolutions and a projection, each optional."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions: list[nn.Conv2d] = []
        self.projection: Dense | None = None

    def add_convolution(self, layer: nn.Conv2d) -> None:
        self.add_module(f"conv{len(self.convolutions)}", layer)
        self.convolutions.append(layer)

    def convolve(self, x: Tensor) -> Tensor:
        for layer in self.convolutions[:-1]:
            x = layer(x).relu_()
        output: Tensor = self.convolutions[-1](x)
        return output

    def project(self, x: Tensor) -> Tensor:
        return x if self.projection is None else torch.tanh(self.projection(x))


class Masker(Network):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.config = config
        if config.masker == "none":
            return
        channels = [1, *config.masker_channels, 1]
        for i, kernel in enumerate(config.masker_kernels):
            self.add_convolution(
                nn.Conv2d(channels[i], channels[i + 1], kernel, padding=kernel // 2)
            )
        nn.init.constant_(self.get_parameter(f"conv{len(channels) - 2}.bias"), 0.5)

    def encode(self, millimetres: Tensor) -> Tensor:
        c = self.config
        metres = torch.where(millimetres == 0, 65.535, millimetres * 1e-3)
        if c.depth_encoding == "wrapped":
            return (256 - 270.6 / metres).floor() % 256 / 255 - 0.5
        return torch.clamp(c.depth_scale * (c.depth_centre - metres), -c.depth_limit, c.depth_limit)

    def forward(self, millimetres: Tensor) -> Tensor:
        """From [B, F, H, W] to [B, F, 1, H, W]."""
        if not self.convolutions:
            return torch.ones_like(millimetres).unsqueeze(2)
        logits = self.convolve(self.encode(millimetres).flatten(0, 1).unsqueeze(1))
        return functional.hardtanh(logits, 0, 1).reshape_as(millimetres).unsqueeze(2)


class Encoder(Network):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        channels, side = 3 * config.frame_stack, config.image_size
        for outputs, kernel, stride in zip(
            config.encoder_channels, config.encoder_kernels, config.encoder_strides, strict=True
        ):
            self.add_convolution(nn.Conv2d(channels, outputs, kernel, stride))
            channels, side = outputs, (side - kernel) // stride + 1
        self.size: int = channels * side * side
        if config.shared_projection:
            self.projection = Dense(self.size, config.projection_size, normalise=True)
            self.size = config.projection_size

    def forward(self, views: Tensor) -> Tensor:
        maps = self.convolve(views.flatten(1, 2)).relu_()
        return self.project(maps.permute(0, 2, 3, 1).flatten(1))  # Channels last, as in deguv.


class Actor(Network):
    def __init__(self, config: SimpleNamespace, features: int, states: int, actions: int) -> None:
        super().__init__()
        self.bounds: tuple[float, float] = config.log_std_min, config.log_std_max
        if not config.shared_projection:
            self.projection = Dense(features, config.projection_size, normalise=True)
        self.head = Head(config.projection_size + states, 2 * actions, config)

    def forward(self, features: Tensor, state: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """An action, and its log probability."""
        mean, raw = self.head(torch.cat([self.project(features), state], 1)).chunk(2, 1)
        low, high = self.bounds
        log_std = low + (high - low) * (raw.tanh() + 1) / 2
        action = torch.tanh(mean + log_std.exp() * noise)
        gaussian = -(noise**2) / 2 - log_std - math.log(2 * math.pi) / 2
        return action, (gaussian - torch.log(1 - action**2 + 1e-6)).sum(1, keepdim=True)


class Critic(Network):
    def __init__(self, config: SimpleNamespace, features: int, states: int, actions: int) -> None:
        super().__init__()
        if not config.shared_projection:
            self.projection = Dense(features, config.projection_size, normalise=True)
        self.q1 = Head(config.projection_size + states + actions, 1, config)
        self.q2 = Head(config.projection_size + states + actions, 1, config)

    def forward(self, features: Tensor, state: Tensor, action: Tensor) -> tuple[Tensor, Tensor]:
        x = torch.cat([self.project(features), state, action], 1)
        return self.q1(x), self.q2(x)


def from_deguv(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Reorders weights from deguv's layouts, which have outputs last, to torch.nn's."""
    orders = {2: (1, 0), 4: (3, 2, 0, 1)}
    return {
        name: tensor.permute(orders[tensor.dim()]) if name.endswith(".weight") else tensor
        for name, tensor in tensors.items()
    }
