"""Augmentations of colour [B, F, 3, H, W] from 0 to 1, driven by given uniform draws."""

from types import SimpleNamespace

import torch
from torch import Tensor

# The columns of a sample's draws. A colour matrix takes nine, from BRIGHTNESS on.
OVERLAY, KIND, ORDER, BRIGHTNESS, SATURATION, HUE, CONTRAST = range(7)
DRAWS = BRIGHTNESS + 9
LEAST_DIVISOR = 1e-6


def shift(images: Tensor, draws: Tensor, pad: int) -> Tensor:
    """Moves each of [B, ..., H, W] by up to `pad` pixels, repeating its edges."""
    size = images.shape[-1]
    offsets = (draws * (2 * pad + 1)).long() - pad
    line = torch.arange(size, device=images.device)
    rows, columns = (offsets[..., None] + line).clamp(0, size - 1).unbind(1)
    places = (rows[:, :, None] * size + columns[:, None, :]).view(len(images), 1, -1)
    planes = images.reshape(len(images), -1, size * size)
    return planes.gather(2, places.expand_as(planes)).view(images.shape)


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


def strong(
    colour: Tensor, draws: Tensor, contrast_first: bool, overlays: Tensor, config: SimpleNamespace
) -> Tensor:
    recoloured = jitter(colour, draws, contrast_first)
    if config.strong_augmentation == "jitter_or_matrix":
        mixes = (draws[:, KIND] < 0.5).view(-1, 1, 1, 1, 1)
        recoloured = torch.where(mixes, mix_channels(colour, draws), recoloured)
    overlay = overlays[(draws[:, OVERLAY] * len(overlays)).long(), None] / 255
    return torch.lerp(recoloured, overlay.to(recoloured.dtype), config.overlay_weight)
