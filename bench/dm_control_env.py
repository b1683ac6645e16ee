"""Times a Control Suite task as `deguv bench env` times ours, drawing by OSMesa. Prints JSON."""

import argparse
import json
import os

import numpy as np

from timing import rate

FRAMES = 1000
ACTION_REPEAT = 4
SIZE = 84


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", required=True, help="such as walker-walk")
    parser.add_argument("--seconds", type=int, required=True)
    arguments = parser.parse_args()
    # All on the calling thread.
    os.environ.update(MUJOCO_GL="osmesa", LP_NUM_THREADS="0", DISABLE_RENDER_THREAD_OFFLOADING="1")
    from dm_control import mujoco, suite

    env = suite.load(*arguments.task.split("-"))
    camera = mujoco.Camera(env.physics, SIZE, SIZE, camera_id=0)  # Made once, which is quicker.
    random = np.random.default_rng(1)

    def play(frames: int = FRAMES) -> int:
        env.reset()
        for frame in range(frames):
            if frame % ACTION_REPEAT == 0:
                camera.render()  # Colour alone: its depth would take a second drawing.
                action = random.uniform(-1, 1, env.action_spec().shape)
            env.step(action)
        return frames

    print(json.dumps({"frames_per_second": rate(play, arguments.seconds, lambda: play(20))}))


if __name__ == "__main__":
    main()
