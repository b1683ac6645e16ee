"""The auxiliary losses' own networks and arithmetic."""

import math
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from deguv_reference.layers import Network
from deguv_reference.networks import view_channels


def info_nce(query: Tensor, positive: Tensor, negatives: Tensor, config: SimpleNamespace) -> Tensor:
    query, positive, negatives = (functional.normalize(x) for x in (query, positive, negatives))
    similarities = query @ negatives.T
    if not config.infonce_own_negative:
        own = torch.eye(len(query), dtype=torch.bool, device=query.device)
        similarities = similarities.masked_fill(own, -math.inf)
    logits = torch.cat([(query * positive).sum(1, keepdim=True), similarities], 1)
    labels = torch.zeros(len(query), dtype=torch.long, device=query.device)
    return functional.cross_entropy(logits / config.infonce_temperature, labels)


class Curl(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.bilinear = nn.Parameter(torch.rand(size, size))

    def forward(self, anchors: Tensor, keys: Tensor) -> Tensor:
        labels = torch.arange(len(keys), device=keys.device)
        return functional.cross_entropy(anchors @ self.bilinear @ keys.T, labels)


class Perceptron(nn.Module):
    """SODA's projector, and its predictor."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(inputs, width), nn.Linear(width, width)
        self.gain, self.offset = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))

    def forward(self, x: Tensor) -> Tensor:
        x = functional.batch_norm(self.first(x), None, None, self.gain, self.offset, training=True)
        output: Tensor = self.second(x.relu())
        return output


class Decoder(Network):
    """SGQN's."""

    def __init__(self, inputs: int, config: SimpleNamespace) -> None:
        super().__init__()
        self.size = config.image_size - config.crop
        self.side = math.ceil(self.size / 4)
        channels = [*config.sgqn_channels, config.frame_stack * view_channels(config)]
        self.linear = nn.Linear(inputs, channels[0] * self.side**2)
        for i in range(3):
            self.add_convolution(nn.Conv2d(channels[i], channels[i + 1], 3, padding=1))

    def forward(self, x: Tensor) -> Tensor:
        x = self.convolve(self.linear(x).relu().view(len(x), -1, self.side, self.side), [0])
        for i in (1, 2):
            x = self.convolve(functional.interpolate(x, scale_factor=2), [i])
        return x[..., : self.size, : self.size]


class GuidedRelu(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor) -> Tensor:
        output = x.relu()
        context.save_for_backward(output)
        return output

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return torch.where(context.saved_tensors[0] > 0, gradient.relu(), 0)


def attended(gradient: Tensor, quantile: float) -> Tensor:
    """From the saliency [B, F, C, H, W] to bool [B, F, 1, H, W]."""
    saliency = gradient.abs().amax(2, keepdim=True)
    return saliency >= saliency.flatten(2).quantile(quantile, 2)[..., None, None, None]
