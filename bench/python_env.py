"""Times an environment through Gymnasium, as `deguv bench env` times it in C++. Prints JSON."""

import argparse
import json

import numpy as np

import deguv
from timing import rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--task", "--preset"):
        parser.add_argument(name, required=True)
    for name in ("--action-repeat", "--seconds"):
        parser.add_argument(name, type=int, required=True)
    parser.add_argument("--environments", type=int, help="so many in a vector, on one thread")
    arguments = parser.parse_args()
    task, count = arguments.task, arguments.environments
    settings = {"preset": arguments.preset, "setup": "robosuite", "room": "robosuite"}
    single = deguv.make(task, **settings)
    env = deguv.make_vec(task, count, threads=1, **settings) if count else single
    random = np.random.default_rng(1)

    def play() -> int:
        env.reset()
        for action in random.uniform(-1, 1, (single.horizon, *(env.action_space.shape or ()))):
            env.step(action)
        return int(single.horizon * arguments.action_repeat * (count or 1))

    print(json.dumps({"frames_per_second": rate(play, arguments.seconds)}))


if __name__ == "__main__":
    main()
