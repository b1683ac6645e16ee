"""Episodes of robosuite itself, drawn by OpenGL at 640 x 480 and driven through `deguv serve`."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from deguv import PolicyClient

WIDTH, HEIGHT, HORIZON = 640, 480, 500


def play(client: PolicyClient, seed: int) -> dict[str, Any]:
    import robosuite
    from robosuite.utils.camera_utils import get_real_depth_map

    np.random.seed(seed)
    turns = [part["step"] for part in client.card["rig"]["actions"] if part["kind"] == "turn"]
    controller = robosuite.load_controller_config(
        default_controller="OSC_POSE" if turns else "OSC_POSITION"
    )
    controller["output_max"][3:] = 3 * turns
    controller["output_min"][3:] = 3 * [-turn for turn in turns]
    env = robosuite.make(
        client.card["run"]["task"].removeprefix("robosuite/"),
        robots="Panda",
        controller_configs=controller,
        reward_shaping=True,
        horizon=HORIZON,
        hard_reset=False,
        use_camera_obs=False,
        use_object_obs=False,
    )
    env.reset()
    client.reset()
    total = 0.0
    for frame in range(HORIZON):
        if frame % client.card["action_repeat"] == 0:
            colour, depth = env.sim.render(WIDTH, HEIGHT, camera_name="agentview", depth=True)
            action = client.act(colour[::-1], get_real_depth_map(env.sim, depth)[::-1])
        total += env.step(action)[1]
    success = bool(env._check_success())
    env.close()
    return {"return": float(total), "success": success}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("policy")
    parser.add_argument("--seeds", type=int, nargs="+", required=True)
    arguments = parser.parse_args()
    os.environ["MUJOCO_GL"] = "osmesa"
    command = arguments.program, "serve", arguments.policy, "--listen=127.0.0.1:0"
    with subprocess.Popen(command, stdout=sys.stderr, stderr=subprocess.PIPE, text=True) as server:
        try:
            lines = (re.search(r"policy: listening on (\S+)", line) for line in server.stderr or [])
            address = next(filter(None, lines))[1]
            focal_length = HEIGHT / 2 / math.tan(math.radians(45) / 2)
            lens = focal_length, focal_length, (WIDTH - 1) / 2, (HEIGHT - 1) / 2
            results = []
            with PolicyClient(address, intrinsics=lens) as client, redirect_stdout(sys.stderr):
                for seed in arguments.seeds:
                    results.append(play(client, seed))
                    print(seed, results[-1], file=sys.stderr)
        finally:
            server.terminate()
    print(json.dumps({"robosuite": results}))


if __name__ == "__main__":
    main()
