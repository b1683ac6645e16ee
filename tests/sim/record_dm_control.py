"""Plays a task in dm_control itself, and writes a rollout case, pictures and resets to a folder."""

import itertools
import json
import sys
from pathlib import Path

import numpy as np
from dm_control import suite

import opengl

STEPS = 200
SHOWN = (0, 60, 199)


def play(env, seed, folder=None):
    """From a reset, at rest, with random actions that are held for a while."""
    random = np.random.default_rng(seed)
    env.task.random.seed(seed)
    env.reset()
    physics = env.physics
    physics.data.qvel[:] = 0
    physics.after_reset()
    case = {"qpos": list(physics.data.qpos), "actions": [], "expected": {"rewards": []}}
    for step in range(STEPS):
        if step % 5 == 0:
            action = random.uniform(-2, 2, env.action_spec().shape).clip(-1, 1).astype(np.float32)
        if folder and step in SHOWN:
            kinds = {}, {"depth": True}, {"segmentation": True}
            views = [physics.render(84, 84, camera_id=0, **kind) for kind in kinds]
            opengl.save(folder / f"{step}.npz", physics.model.ptr, *views)
        case["actions"].append(action.tolist())
        case["expected"]["rewards"].append(env.step(action).reward)
    return case


def main(name, folder):
    env = suite.load(*name.removeprefix("dmc/").split("-"))
    seed = next(s for s in itertools.count() if np.std(play(env, s)["expected"]["rewards"]) > 0)
    (folder / "case.json").write_text(json.dumps({"task": name} | play(env, seed, folder)))
    resets = []
    for _ in range(1000):
        env.reset()
        resets.append([*env.physics.data.qpos, *env.physics.data.qvel])
    np.save(folder / "resets.npy", resets)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
