"""deguv's tasks as Gymnasium environments. Each is also registered as "deguv/robosuite-Lift-v0"."""

import os
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from deguv import _native

Observation = dict[str, NDArray[Any]]
Task = str | os.PathLike[str]
_SEEDS = 2**63


def tasks() -> dict[str, list[str]]:
    """The built-in tasks, and the modes of each."""
    return dict(_native.tasks())


def _open(
    task: Task,
    count: int | None,
    threads: int,
    *,
    mode: str = "train",
    randomise: bool = False,
    image_size: int | None = None,
    **settings: object,
) -> _native.Worlds:
    name = os.fspath(task)
    config, files = "", b""
    if name.lower().endswith(".onnx"):
        _, config, files = _native.read_policy(name)
    else:
        settings["task"] = name
    typed = [(key, str(value)) for key, value in settings.items()]
    return _native.Worlds(config, typed, files, image_size, mode, randomise, count, threads)


def _spaces(sizes: dict[str, int]) -> tuple[spaces.Dict, spaces.Box]:
    pictures = (sizes["stack"], sizes["image"], sizes["image"])
    parts: dict[str, spaces.Space[Any]] = {
        "colour": spaces.Box(0, 255, (*pictures, 3), np.uint8),
        "depth": spaces.Box(0, 65535, pictures, np.uint16),
    }
    for name, bound in (("commands", 1), ("proprioception", 1e6)):
        if sizes[name]:
            parts[name] = spaces.Box(-bound, bound, (sizes[name],), np.float32)
    return spaces.Dict(parts), spaces.Box(-1, 1, (sizes["action"],), np.float32)


def _check(render_mode: str | None, options: dict[str, Any] | None = None) -> None:
    if render_mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode must be 'rgb_array' or None, not {render_mode!r}")
    if options:
        raise ValueError(f"reset takes no options, and was given {', '.join(options)}")


class Env(gymnasium.Env[Observation, NDArray[np.float32]]):
    """One environment. A step is a decision, which lasts action_repeat control steps.

    An observation holds exactly the inputs of a policy exported with the same settings.
    """

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, task: Task, render_mode: str | None = None, **settings: Any) -> None:
        _check(render_mode)
        self._worlds = _open(task, None, 1, **settings)
        sizes = self._worlds.sizes()
        self.observation_space, self.action_space = _spaces(sizes)
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": sizes["decision_rate"] or 10}
        self.horizon = sizes["decisions"]
        self._seeded = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        _check(None, options)
        super().reset(seed=seed)
        fresh = seed is not None or not self._seeded
        self._seeded = True
        return self._worlds.reset([int(self.np_random.integers(_SEEDS)) if fresh else None]), {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        return self._worlds.step(np.asarray(action, np.float32))

    def render(self) -> Any:
        return self._worlds.look()["colour"][-1] if self.render_mode else None

    @property
    def positions(self) -> NDArray[np.float64]:
        """MuJoCo's qpos."""
        return self._worlds.positions()

    def place(self, positions: ArrayLike) -> Observation:
        """Starts the episode again from this qpos, at rest, with the look that it has."""
        return self._worlds.place(np.asarray(positions, np.float64))


class VectorEnv(gymnasium.vector.VectorEnv[Observation, NDArray[np.float32], NDArray[Any]]):
    """Many environments, stepped by C++ threads: by default, one for each core."""

    metadata = {"render_modes": ["rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        task: Task,
        num_envs: int,
        threads: int | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        _check(render_mode)
        self._worlds = _open(task, num_envs, threads or len(os.sched_getaffinity(0)), **settings)
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = _spaces(self._worlds.sizes())
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.render_mode = render_mode
        self._seeded = False

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Environment i plays as a single one does with the seed `seed + i`."""
        _check(None, options)
        if seed is None:
            seed = [None] * self.num_envs
        elif not isinstance(seed, Sequence):
            seed = range(seed, seed + self.num_envs)
        own = [
            None if s is None and self._seeded else int(np.random.default_rng(s).integers(_SEEDS))
            for s in seed
        ]
        self._seeded = True
        return self._worlds.reset(own), {}

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        return self._worlds.step(np.asarray(actions, np.float32))

    def render(self) -> Any:
        return tuple(self._worlds.look()["colour"][:, -1]) if self.render_mode else None


def make(task: Task, **settings: Any) -> Env:
    """A task by its name or its file, or the one that an exported policy was trained on.

    Besides `mode`, `render_mode` and `randomise` (apply training's noise), `settings` are the keys
    of `deguv list --keys`, such as preset="paper" or controller="osc_pose".
    """
    return Env(task, **settings)


def make_vec(task: Task, num_envs: int, **settings: Any) -> VectorEnv:
    """As `make`, with `threads` among the settings."""
    return VectorEnv(task, num_envs, **settings)


for _task in tasks():
    gymnasium.register(
        f"deguv/{_task.replace('/', '-')}-v0",
        entry_point=f"{__name__}:Env",
        vector_entry_point=f"{__name__}:VectorEnv",
        kwargs={"task": _task},
    )
