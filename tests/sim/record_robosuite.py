"""Solves a task in robosuite itself, by script, and writes that as a rollout case."""

import json
import os
import sys
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

os.environ["MUJOCO_GL"] = "disable"
import robosuite

OPEN, CLOSED = -1, 1
DOWN = np.array([0, 0, -1])


def towards(data, site, position, rotation, gain=1.0):
    """The part of an action that moves the site to a pose."""
    turn = Rotation.from_matrix(rotation @ data.get_site_xmat(site).T).as_rotvec()
    shift = (position - data.get_site_xpos(site)) / 0.05
    action = np.concatenate([shift, turn / 0.5]) * gain
    for part in (action[:3], action[3:]):
        part /= max(1, np.abs(part).max())
    return list(action)


def frame(x, z):
    return np.column_stack([x, np.cross(z, x), z])


def door(data):
    def grip(gripper, turn=0.0, back=0.0):
        facing = data.get_body_xmat("Door_door")[:, 1]
        turned = Rotation.from_rotvec(turn * facing).as_matrix()
        handle = turned @ data.get_body_xmat("Door_door") @ [0.1, -0.1 - back, 0]
        rotation = turned @ frame(-0.26 * facing + 0.966 * DOWN, 0.966 * facing + 0.26 * DOWN)
        position = data.get_body_xpos("Door_latch") + handle
        return [*towards(data, "gripper0_grip_site", position, rotation), gripper]

    yield from (grip(OPEN, back=0.1) for _ in range(25))
    yield from (grip(OPEN) for _ in range(20))
    yield from (grip(CLOSED, turn) for turn in np.linspace(0, 1.6, 40))
    yield from (grip(CLOSED, 1.3, back=0.08) for _ in range(22))


def nut(data):
    def grip(position, gripper):
        return [*towards(data, "gripper0_grip_site", position, rotation), gripper]

    def carry(height):
        held = data.get_site_xpos("gripper0_grip_site") - data.get_body_xpos("RoundNut_main")
        return np.array([0.23, -0.1, height]) + held

    across = data.get_body_xmat("RoundNut_main")[:, 1]
    across = across * np.sign(across @ data.get_site_xmat("gripper0_grip_site")[:, 0])
    rotation = frame(across, DOWN)
    handle = data.get_site_xpos("RoundNut_handle_site")  # A view, which follows the nut.
    yield from (grip(handle - 0.08 * DOWN, OPEN) for _ in range(35))
    yield from (grip(handle, OPEN) for _ in range(20))
    yield from (grip(handle, CLOSED) for _ in range(8))
    above = handle - 0.19 * DOWN
    yield from (grip(above, CLOSED) for _ in range(25))
    yield from (grip(carry(1.0), CLOSED) for _ in range(50))
    yield from (grip(carry(0.85), CLOSED) for _ in range(25))
    yield from (grip(handle, OPEN) for _ in range(8))


def peg(data):
    def move(arm, body, position, axis):
        site = f"gripper{arm}_grip_site"
        turn = Rotation.align_vectors([axis], [data.get_body_xmat(body)[:, 2]])[0].as_matrix()
        goal = data.get_site_xpos(site) + position
        return towards(data, site, goal, turn @ data.get_site_xmat(site), gain=0.7)

    def act(gap):
        plate = data.get_body_xmat("hole_main")
        hole = data.get_body_xpos("hole_main") + 0.11 * plate[:, 0]
        meeting, axis = np.array([0, 0.05, 1.05]), np.array([0, 0.707, -0.707])
        normal = axis * np.sign(plate[:, 2] @ axis)
        to_start = meeting - gap * axis - data.get_body_xpos("peg_main")
        return move(0, "peg_main", to_start, axis) + move(1, "hole_main", meeting - hole, normal)

    yield from (act(0.22) for _ in range(50))
    yield from (act(0.08) for _ in range(25))


def record(task, seed):
    np.random.seed(seed)
    env = robosuite.make(
        task,
        robots=["Panda"] * (2 if task == "TwoArmPegInHole" else 1),
        controller_configs=robosuite.load_controller_config(default_controller="OSC_POSE"),
        reward_shaping=True,
        hard_reset=False,
        has_offscreen_renderer=False,
        use_camera_obs=False,
    )
    env.reset()
    model, data = env.sim.model, env.sim.data
    placement = {}
    if task == "Door":
        body = model.body_name2id("Door_main")
        placement = {"door_pos": [*model.body_pos[body]], "door_quat": [*model.body_quat[body]]}
    elif task == "TwoArmPegInHole":
        placement = {"peg_radius": env.peg.size[0]}
    expected = {"rewards": [], "success": [], "qpos": []}
    case = {
        "task": f"robosuite/{task}",
        "placement": placement,
        "qpos": [*data.qpos],
        "actions": [],
    }
    for action in {"Door": door, "NutAssemblyRound": nut, "TwoArmPegInHole": peg}[task](data):
        case["actions"].append(np.round(action, 4).tolist())
        expected["rewards"].append(env.step(case["actions"][-1])[1])
        expected["success"].append(bool(env._check_success()))
        expected["qpos"].append([*data.qpos])
    return case | {"expected": expected}


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(record(sys.argv[1], seed=1)))
