"""Times robosuite's Lift as `deguv bench env` times ours. Prints one JSON object."""

import argparse
import json
import os
import time

import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--render", action="store_true", help="RGB-D once per decision, by OSMesa")
    for name in ("--seconds", "--image-size", "--action-repeat"):
        parser.add_argument(name, type=int, required=True)
    arguments = parser.parse_args()
    os.environ["MUJOCO_GL"] = "osmesa" if arguments.render else "disable"
    os.environ["LP_NUM_THREADS"] = "0"  # Mesa draws on the calling thread.
    import robosuite

    lift = robosuite.make(
        "Lift",
        robots="Panda",
        controller_configs=robosuite.load_controller_config(default_controller="OSC_POSE"),
        reward_shaping=True,
        horizon=500,
        hard_reset=False,  # Its default compiles the model again at every reset.
        has_offscreen_renderer=arguments.render,
        use_camera_obs=False,
        use_object_obs=False,
    )
    random = np.random.default_rng(1)
    size = arguments.image_size

    def play(frames: int) -> int:
        lift.reset()
        for frame in range(frames):
            if frame % arguments.action_repeat == 0:
                action = random.uniform(-1, 1, lift.action_dim)
                if arguments.render:
                    lift.sim.render(size, size, camera_name="agentview", depth=True)
            lift.step(action)
        return frames

    play(20)  # Numba compiles the controller.
    start, frames = time.perf_counter(), 0
    while time.perf_counter() - start < arguments.seconds:
        frames += play(lift.horizon)
    print(json.dumps({"frames_per_second": frames / (time.perf_counter() - start)}))


if __name__ == "__main__":
    main()
