"""The masker, encoders, actor and critic, as torch.nn modules."""

import math
from types import SimpleNamespace

import torch
from torch import Tensor, nn
from torch.nn import functional

from deguv_reference.layers import Head, Network, Norm, Relu


def encode_depth(millimetres: Tensor, c: SimpleNamespace) -> Tensor:
    """From [B, F, H, W] to [B, F, 1, H, W]."""
    metres = torch.where(millimetres == 0, 65.535, millimetres.float() * 1e-3).unsqueeze(2)
    if c.depth_encoding == "wrapped":
        return (256 - 270.6 / metres).floor() % 256 / 255 - 0.5
    return torch.clamp(c.depth_scale * (c.depth_centre - metres), -c.depth_limit, c.depth_limit)


def view_channels(config: SimpleNamespace) -> int:
    return {"colour": 3, "colour_and_depth": 4, "depth": 1}[config.encoder_input]


class Masker(Network):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.config = config
        if config.masker == "none":
            return
        channels = [3 if config.masker == "rgb" else 1, *config.masker_channels, 1]
        for i, kernel in enumerate(config.masker_kernels):
            self.add_convolution(
                nn.Conv2d(channels[i], channels[i + 1], kernel, padding=kernel // 2)
            )
        nn.init.constant_(self.get_parameter(f"conv{len(channels) - 2}.bias"), 0.5)

    def forward(self, colour: Tensor, depth: Tensor) -> Tensor | float:
        """From [B, F, 3, H, W] and encoded depth to the latter's shape."""
        if self.config.masker == "none":
            return 1.0
        rgb = self.config.masker == "rgb"
        seen = colour + self.config.input_offset if rgb else depth
        logits = self.convolve(seen.flatten(0, 1), range(self.convolutions)).reshape_as(depth)
        return logits.sigmoid() if rgb else functional.hardtanh(logits, 0, 1)


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm0, self.norm1 = Norm(width, 1e-6), Norm(width, 1e-6)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.mix, self.hidden, self.output = (nn.Linear(width, width) for _ in range(3))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(self.norm0(x)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.mix(
            functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        )
        output: Tensor = x + self.output(functional.gelu(self.hidden(self.norm1(x))))
        return output


class Encoder(Network):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.config = config
        body = self.add_transformer if config.encoder == "vit" else self.add_convolutions
        size = body(view_channels(config), config.image_size - config.crop)
        self.linear = (
            nn.Linear(size, config.encoder_linear) if config.encoder_linear else nn.Identity()
        )
        self.size = self.add_projection(
            config.shared_projection, config.encoder_linear or size, config
        )

    def add_convolutions(self, channels: int, side: int) -> int:
        c = self.config
        layers = zip(c.encoder_channels, c.encoder_kernels, c.encoder_strides, strict=True)
        for i, (outputs, kernel, stride) in enumerate(layers):
            inputs = channels * (c.frame_stack if i == c.separate_layers else 1)
            self.add_convolution(nn.Conv2d(inputs, outputs, kernel, stride))
            channels, side = outputs, (side - kernel) // stride + 1
        return channels * (2 if c.encoder == "spatial_softmax" else side * side)

    def add_transformer(self, channels: int, side: int) -> int:
        c = self.config
        self.patches = nn.Linear(c.frame_stack * channels * c.vit_patch**2, c.vit_width)
        self.token = nn.Parameter(torch.zeros(1, 1, c.vit_width))
        self.positions = nn.Parameter(torch.zeros(1, (side // c.vit_patch) ** 2 + 1, c.vit_width))
        self.blocks = nn.Sequential(*(Block(c.vit_width, c.vit_heads) for _ in range(c.vit_blocks)))
        self.norm = Norm(c.vit_width, 1e-6)
        return int(c.vit_width)

    def transform(self, views: Tensor) -> Tensor:
        patch = self.config.vit_patch
        kernel = torch.unflatten(self.patches.weight, 1, (-1, patch, patch))
        tokens = (
            functional.conv2d(views.flatten(1, 2), kernel, self.patches.bias, patch).flatten(2).mT
        )
        tokens = torch.cat([self.token.expand(len(views), -1, -1), tokens], 1) + self.positions
        output: Tensor = self.norm(self.blocks(tokens))[:, 0]
        return output

    def maps(self, views: Tensor, relu: Relu) -> Tensor:
        separate = self.config.separate_layers
        x = self.convolve(views.flatten(0, 1), range(separate), relu)
        x = x.reshape(len(views), -1, *x.shape[2:]).clone() if separate else views.flatten(1, 2)
        x = self.convolve(x, range(separate, self.convolutions), relu)
        return relu(x) if self.config.encoder_final_relu else x

    def forward(self, views: Tensor, relu: Relu = torch.relu_) -> Tensor:
        """From [B, F, C, H, W]."""
        if self.config.encoder == "vit":
            x = self.transform(views)
        elif self.config.encoder == "spatial_softmax":
            x = self.maps(views, relu)
            line = torch.linspace(-1, 1, x.shape[-1], device=x.device)
            points = torch.cartesian_prod(line, line).flip(1).to(x.dtype)
            x = (x.flatten(2).softmax(2) @ points).flatten(1)
        else:
            x = self.maps(views, relu).permute(0, 2, 3, 1).flatten(1)  # Channels last, as in deguv.
        return self.project(self.linear(x))


class Actor(Network):
    noise_scale: Tensor

    def __init__(self, config: SimpleNamespace, features: int, states: int, actions: int) -> None:
        super().__init__()
        self.config = config
        size = self.add_projection(not config.shared_projection, features, config)
        self.head = Head(size + states, (2 if config.head == "sac" else 1) * actions, config)
        if config.head == "drqv2":
            self.register_buffer("noise_scale", torch.tensor(float(config.noise_start)))

    def forward(self, features: Tensor, state: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """An action for a loss, and its log probability, which is zero for DrQ-v2."""
        c = self.config
        output = self.head(torch.cat([self.project(features), state], 1))
        if c.head == "drqv2":
            noisy = output.tanh() + (noise * self.noise_scale).clamp(-c.noise_clip, c.noise_clip)
            action = noisy + (noisy.clamp(-1 + 1e-6, 1 - 1e-6) - noisy).detach()
            return action, torch.zeros_like(action[:, :1])
        mean, raw = output.chunk(2, 1)
        log_std = c.log_std_min + (c.log_std_max - c.log_std_min) * (raw.tanh() + 1) / 2
        action = torch.tanh(mean + log_std.exp() * noise)
        gaussian = -(noise**2) / 2 - log_std - math.log(2 * math.pi) / 2
        return action, (gaussian - torch.log(1 - action**2 + 1e-6)).sum(1, keepdim=True)


class Critic(Network):
    def __init__(self, config: SimpleNamespace, features: int, states: int, actions: int) -> None:
        super().__init__()
        size = self.add_projection(not config.shared_projection, features, config)
        self.embeds: bool = config.encoder_linear == 0
        self.embedding_size = size if self.embeds else features
        self.q1 = Head(size + states + actions, 1, config)
        self.q2 = Head(size + states + actions, 1, config)

    def embed(self, features: Tensor) -> Tensor:
        return self.project(features) if self.embeds else features

    def forward(
        self, features: Tensor, state: Tensor, action: Tensor, relu: Relu = torch.relu
    ) -> Tensor:
        """Both values, as [B, 2]."""
        x = torch.cat([self.project(features), state, action], 1)
        return torch.cat([self.q1(x, relu), self.q2(x, relu)], 1)
