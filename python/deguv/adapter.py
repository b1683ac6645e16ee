"""Finding pictures and actions in any Gymnasium environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

COLOUR_KEYS = ("colour", "color", "rgb", "pixels", "image")


def _is_picture(space: Any) -> bool:
    return isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) >= 2


def _as_colour(pixels: Any) -> NDArray[Any]:
    """The newest of a stack, with three channels last."""
    picture = np.asarray(pixels)
    picture = picture[-1] if picture.ndim == 4 else np.atleast_3d(picture)
    if picture.shape[2] > 4 and picture.shape[0] in (1, 3):
        picture = picture.transpose(1, 2, 0)
    return picture.repeat(3, axis=2) if picture.shape[2] == 1 else picture


class Adapter:
    """The picture is the observation, an entry of it, or else what the environment renders."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        seen, self._actions = env.observation_space, env.action_space
        parts: Mapping[str, Any] = seen.spaces if isinstance(seen, spaces.Dict) else {}
        self._key = next((key for key in COLOUR_KEYS if _is_picture(parts.get(key))), None)
        self._renders = self._key is None and not _is_picture(seen)
        if self._renders and env.render_mode != "rgb_array":
            raise ValueError(
                "the observation is neither a uint8 picture nor a dict with one under "
                f"{', '.join(COLOUR_KEYS)}; make the environment with render_mode='rgb_array'"
            )
        self.has_depth = "depth" in parts
        self.proprioception = (
            spaces.flatdim(parts["proprioception"]) if "proprioception" in parts else 0
        )
        if isinstance(self._actions, spaces.Discrete):
            self.action_size = int(self._actions.n)
        elif isinstance(self._actions, spaces.Box) and self._actions.is_bounded():
            self.action_size = self._actions.low.size
        else:
            raise ValueError(f"the actions must be Discrete or a bounded Box, not {self._actions}")
        # Only a picture that must be rendered takes a reset to find its shape.
        sample = env.reset()[0] if self._renders else seen.sample()
        height, width = self.sense(env, sample)[0].shape[:2]
        self.aspect = width / height

    def sense(self, env: gymnasium.Env[Any, Any], seen: Any) -> tuple[NDArray[Any], Any, Any]:
        """Colour, depth and proprioception. The last two may be None."""
        colour: Any = env.render() if self._renders else seen[self._key] if self._key else seen
        depth = seen["depth"] if self.has_depth else None
        if depth is not None and np.ndim(colour) == 4:
            depth = depth[-1]
        return _as_colour(colour), depth, seen["proprioception"] if self.proprioception else None

    def action(self, values: NDArray[np.float32]) -> Any:
        """From numbers between -1 and 1. Of a Discrete's, the largest is chosen."""
        space: Any = self._actions
        if isinstance(space, spaces.Discrete):
            return int(space.start) + int(np.argmax(values))
        stretched = (space.low + space.high) / 2 + values.reshape(space.shape) * (
            space.high / 2 - space.low / 2
        )
        if space.dtype.kind != "f":
            stretched = stretched.round()
        return np.clip(stretched, space.low, space.high).astype(space.dtype)
