"""Augmentations of colour [B, F, 3, H, W] from 0 to 1, driven by given uniform draws."""

from dataclasses import dataclass
from types import SimpleNamespace

import torch
from torch import Tensor
from torch.nn import functional

# The columns of a sample's draws. A colour matrix takes nine, from BRIGHTNESS on.
OVERLAY, KIND, ORDER, BRIGHTNESS, SATURATION, HUE, CONTRAST = range(7)
DRAWS = BRIGHTNESS + 9
LEAST_DIVISOR = 1e-6


@dataclass
class ViewDraws:
    """Flat runs of random numbers, from which each use takes as many as it needs."""

    shift: Tensor
    crop: Tensor
    strong: Tensor
    normal: Tensor  # The others are uniform.
    contrast_first: bool


def take(numbers: Tensor, rows: int, columns: int) -> Tensor:
    return numbers[: rows * columns].view(rows, columns)


def window(images: Tensor, corners: Tensor, size: int) -> Tensor:
    """A square from each of [B, ..., H, W], repeating the edges where it reaches beyond them."""
    side = images.shape[-1]
    line = torch.arange(size, device=images.device)
    rows, columns = (corners[..., None] + line).clamp(0, side - 1).unbind(1)
    places = (rows[:, :, None] * side + columns[:, None, :]).view(len(images), 1, -1)
    planes = images.reshape(len(images), -1, side * side)
    picked = planes.gather(2, places.expand(-1, planes.shape[1], -1))
    return picked.view(*images.shape[:-2], size, size)


def shift(images: Tensor, draws: Tensor, pad: int) -> Tensor:
    if pad == 0:
        return images
    return window(images, (draws * (2 * pad + 1)).long() - pad, images.shape[-1])


def crop(images: Tensor, draws: Tensor, config: SimpleNamespace) -> Tensor:
    if config.crop == 0:
        return images
    corners = (draws * (config.crop_offsets or config.crop + 1)).long()
    return window(images, corners, config.image_size - config.crop)


def jitter_hsv(colour: Tensor, brightness: Tensor, saturation: Tensor, turn: Tensor) -> Tensor:
    red, green, blue = colour.chunk(3, dim=2)
    value = colour.amax(2, keepdim=True)
    chroma = value - colour.amin(2, keepdim=True)
    divisor = chroma.clamp_min(LEAST_DIVISOR)
    sixths = torch.where(
        blue == value,
        (red - green) / divisor + 4,
        torch.where(green == value, (blue - red) / divisor + 2, (green - blue) / divisor),
    )
    vividness = (chroma / value.clamp_min(LEAST_DIVISOR) * saturation).clamp_max(1)
    starts = torch.arange(5.0, 0, -2, device=colour.device).view(3, 1, 1)
    sector = (starts + sixths + 6 * turn) % 6
    drop = torch.minimum(sector, 4 - sector).clamp(0, 1)
    return (value * brightness).clamp_max(1) * (1 - vividness * drop)


def change_contrast(colour: Tensor, factor: Tensor) -> Tensor:
    mean = colour.mean((3, 4), keepdim=True)
    return ((colour - mean) * factor + mean).clamp(0, 1)


def jitter(colour: Tensor, draws: Tensor, contrast_first: bool) -> Tensor:
    columns = draws.T[..., None, None, None, None]
    factors = 0.4 + 1.2 * columns
    hsv = factors[BRIGHTNESS], factors[SATURATION], (2 * columns[HUE] - 1) * 255 / 360
    if contrast_first:
        return jitter_hsv(change_contrast(colour, factors[CONTRAST]), *hsv)
    return change_contrast(jitter_hsv(colour, *hsv), factors[CONTRAST])


def mix_channels(colour: Tensor, draws: Tensor) -> Tensor:
    matrix = 2 * draws[:, BRIGHTNESS:].reshape(-1, 3, 3) - 1
    return (torch.einsum("bij,bfjhw->bfihw", matrix, colour - 0.5) + 0.5).clamp(0, 1)


def random_convolution(colour: Tensor, weights: Tensor) -> Tensor:
    padded = functional.pad(colour.transpose(0, 1).flatten(1, 2), (1, 1, 1, 1), "replicate")
    mixed = functional.conv2d(padded, weights.view(-1, 3, 3, 3), groups=len(colour))
    return torch.unflatten(mixed.sigmoid(), 1, (-1, 3)).transpose(0, 1)


def splice(colour: Tensor, overlay: Tensor) -> Tensor:
    red, green, blue = colour.chunk(3, dim=2)
    value = colour.amax(2, keepdim=True)
    has_hue = (green != blue) | (red < value)
    return torch.where(has_hue & (value > 153.5 / 255), colour, overlay)


def moving(overlay: Tensor, draws: Tensor, config: SimpleNamespace) -> Tensor:
    speed, stack = config.overlay_speed, config.frame_stack
    velocity = (draws * (2 * speed + 1)).long() - speed
    corners = [stack * speed + i * velocity for i in range(stack)]
    return torch.cat([window(overlay, corner, config.image_size) for corner in corners], 1)


def strong(colour: Tensor, source: ViewDraws, overlays: Tensor, config: SimpleNamespace) -> Tensor:
    kind = config.strong_augmentation
    if kind == "conv":
        return random_convolution(colour, take(source.normal, len(colour), 81).to(colour.dtype))
    draws = take(source.strong, len(colour), {"splice": 1, "moving_overlay": 3}.get(kind, DRAWS))
    overlay = overlays[(draws[:, OVERLAY] * len(overlays)).long(), None].to(colour.dtype) / 255
    if kind == "splice":
        return splice(colour, overlay)
    if kind == "moving_overlay":
        overlay = moving(overlay, draws[:, 1:], config)
    recoloured = jitter(colour, draws, source.contrast_first) if "jitter" in kind else colour
    if kind == "jitter_or_matrix":
        mixes = (draws[:, KIND] < 0.5).view(-1, 1, 1, 1, 1)
        recoloured = torch.where(mixes, mix_channels(colour, draws), recoloured)
    return torch.lerp(recoloured, overlay.to(recoloured.dtype), config.overlay_weight)
