"""A 640 x 480 RGB-D camera on Lift, with a RealSense D435's focal length."""

import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import ArrayLike, NDArray

import deguv
from workspace import ROOT

WIDTH, HEIGHT, FOCAL_LENGTH = 640, 480, 615.0
POSITION, AHEAD = np.array([0.5, 0, 1.35]), np.array([-1.0, 0, -1.0])  # Training's.
BASELINE = 50  # Millimetres.
MATCHING_ERROR, DISPARITY_STEP = 0.15, 1 / 32  # Pixels.
PATCH, HOLE_CHANCE, SHADOW = 8, 0.02, 6


class SimulatedCamera:
    def __init__(self, offset: ArrayLike = 0, noisy: bool = False, seed: int = 0) -> None:
        """`offset` is from training's place, in metres."""
        task = yaml.safe_load((ROOT / "examples/lift.yaml").read_text())
        position = POSITION + np.asarray(offset, float)
        task["camera"] = {
            "position": position.tolist(),
            "look_at": (position + AHEAD).tolist(),
            "field_of_view": math.degrees(2 * math.atan(WIDTH / 2 / FOCAL_LENGTH)),
        }
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "camera.yaml")).write_text(yaml.safe_dump(task))
            self._scene = deguv.make(path, image_size=WIDTH, blend_depth=False)
        self._scene.reset(seed=seed)
        self._random = np.random.default_rng(seed) if noisy else None

    def look(self, positions: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
        """Colour, and depth in millimetres, of the scene at this qpos."""
        seen = self._scene.place(positions)
        rows = slice((WIDTH - HEIGHT) // 2, (WIDTH + HEIGHT) // 2)
        colour, depth = seen["colour"][-1, rows], seen["depth"][-1, rows]
        return colour, depth if self._random is None else _spoil(depth, self._random)


def _spoil(depth: NDArray[Any], random: np.random.Generator) -> NDArray[Any]:
    """Stereo's faults: errors and holes in patches, steps, and a shadow left of each near edge."""

    def patches(values: NDArray[Any]) -> NDArray[Any]:
        return values.repeat(PATCH, 0).repeat(PATCH, 1)

    shape = HEIGHT // PATCH, WIDTH // PATCH
    scale = np.float32(FOCAL_LENGTH * BASELINE)
    disparity = scale / np.maximum(depth, 1)
    lost = patches(random.random(shape) < HOLE_CHANCE) | (depth == 0)
    lost[:, :-SHADOW] |= disparity[:, SHADOW:] - disparity[:, :-SHADOW] > SHADOW / 2
    disparity += patches(MATCHING_ERROR * random.standard_normal(shape, np.float32))
    measured = scale / (DISPARITY_STEP * np.round(disparity / DISPARITY_STEP).clip(16))
    return np.where(lost, 0, measured).astype(np.uint16)
