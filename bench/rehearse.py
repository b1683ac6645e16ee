"""Tries an exported Lift policy on a stand-in for a robot, and prints each episode as JSON."""

import argparse
import os
import sys
from pathlib import Path

import deguv
from isolation import ISOLATED
from peers import peer_python
from rehearsal.ros_peer import library_path


def main() -> None:
    parser = argparse.ArgumentParser(
        "./run rehearse", description=__doc__, epilog="Example: ./run rehearse franka lift.onnx"
    )
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument(
        "robot",
        choices=["robosuite", "franka"],
        help="robosuite itself through `deguv serve`, or a simulated Franka through `deguv ros`",
    )
    parser.add_argument("policy", type=Path, help="from `deguv export`")
    parser.add_argument("--episodes", type=int, default=10, choices=range(1, 1000), metavar="N")
    parser.add_argument("--seed", type=int, default=1, help="the first episode's")
    wanted = parser.parse_args()
    try:
        task = deguv.read_card(wanted.policy)["run"]["task"]
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if task != "robosuite/Lift":
        parser.error(f"{wanted.policy} is for {task}, not robosuite/Lift")
    if wanted.robot == "franka" and not library_path().exists():
        parser.error("run `apt install cyclonedds-dev cyclonedds-tools libfastrtps-dev` first")
    python = (*ISOLATED, sys.executable) if wanted.robot == "franka" else [peer_python("robosuite")]
    seeds = range(wanted.seed, wanted.seed + wanted.episodes)
    script = (
        "-m",
        f"rehearsal.{wanted.robot}_loop",
        wanted.program,
        wanted.policy,
        "--seeds",
        *seeds,
    )
    os.environ["PYTHONPATH"] += f":{Path(__file__).parent}"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.execvp(python[0], [str(word) for word in (*python, *script)])


if __name__ == "__main__":
    main()
