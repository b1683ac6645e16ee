"""Draws any MJCF scene with MuJoCo's OpenGL, and writes a task and a case that show the same."""

import json
import sys
from pathlib import Path

import mujoco
import numpy as np

import opengl


def main(scene, folder):
    spec = mujoco.MjSpec.from_file(str(scene))
    model = spec.compile()
    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    mujoco.mj_forward(model, data)
    moving = model.body_weldid[model.geom_bodyid] > 0
    places, radii = data.geom_xpos[moving], model.geom_rbound[moving, None]
    low, high = (places - radii).min(0), (places + radii).max(0)
    target, back = (low + high) / 2, np.array([0.7, -0.55, 0.45])
    position = target + 1.4 * (high - low).max() * back
    right = np.cross([0, 0, 1], back)
    spec.worldbody.add_camera(name="seen", pos=position, xyaxes=[*right, *np.cross(back, right)])
    model, data = spec.recompile(model, data)
    mujoco.mj_forward(model, data)

    views = []
    with mujoco.Renderer(model, 84, 84) as renderer:
        kinds = renderer.enable_depth_rendering, renderer.enable_segmentation_rendering
        for enable in (lambda: None, *kinds):
            enable()
            renderer.update_scene(data, "seen")
            views.append(renderer.render())
    opengl.save(folder / "0.npz", model, *views)

    task = {
        "scene": str(scene),
        "camera": {"position": list(position), "look_at": list(target)},
        "controller": {"type": "actuators", "actuators": model.actuator(0).name},
        "control_rate": 1 / model.opt.timestep,
        "horizon": 1,
        "reward": {"height": "world"},
    }
    (folder / "task.yaml").write_text(json.dumps(task))
    case = {"task": str(folder / "task.yaml"), "qpos": list(data.qpos), "actions": [[0]]}
    (folder / "case.json").write_text(json.dumps(case | {"expected": {}}))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
