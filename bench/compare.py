"""Times deguv and its peers in turn on the same work, and prints the ratios with their spread."""

import argparse
import ctypes.util
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")

Result = dict[str, Any]


@dataclass
class Contest:
    """Each peer's command is made from our result, so that it is given the same sizes."""

    ours: list[object]
    peers: dict[str, Callable[[Result], list[object]]]
    environment: dict[str, str]


def contests(program: Path, robosuite: Path) -> dict[str, Contest]:
    def stepping(*flags: str) -> Callable[[Result], list[object]]:
        return lambda ours: [
            *(robosuite, HERE / "robosuite_env.py", *flags),
            *("--image-size", ours["image_size"], "--action-repeat", ours["action_repeat"]),
        ]

    def updating(*flags: str) -> Callable[[Result], list[object]]:
        return lambda ours: [
            *(sys.executable, HERE / "torch_update.py", "--program", program, *flags),
            *("--preset", ours["preset"], "--threads", ours["threads"]),
            *("--actions", ours["action_size"], "--states", ours["state_size"]),
        ]

    simulators = {"robosuite, no rendering": stepping()}
    if ctypes.util.find_library("OSMesa"):
        simulators["robosuite, OSMesa"] = stepping("--render")
    else:
        print("without libOSMesa, robosuite is timed only with no rendering", file=sys.stderr)
    learners = {"PyTorch, eager fp32": updating()}
    update = [program, "bench", "update", "--json", "--device", "cpu", "--preset"]
    return {
        "env": Contest([program, "bench", "env", "--json"], simulators, ONE_THREAD),
        "update-paper": Contest([*update, "paper"], learners, {}),
        "update-quick": Contest([*update, "quick"], learners, {}),
    }


def measure(command: list[object], seconds: int, environment: dict[str, str]) -> Result:
    words = [*map(str, command), "--seconds", str(seconds)]
    done = subprocess.run(
        words, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    result: Result = json.loads(done.stdout[done.stdout.index("{") :])
    return result


def speed(result: Result) -> float:
    return float(result.get("frames_per_second") or 1 / result["seconds_per_update"])


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.4g} ({min(values):.4g} to {max(values):.4g})"


def main() -> None:
    parser = argparse.ArgumentParser("./run compare", description=__doc__)
    for name in ("program", "robosuite"):
        parser.add_argument(name, type=Path, help=argparse.SUPPRESS)
    parser.add_argument("work", nargs="*", help="env, update-paper or update-quick; by default all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=5, help="at least, for each measurement")
    parser.add_argument("--json", action="store_true", help="print every measured speed")
    arguments = parser.parse_args()
    known = contests(arguments.program, arguments.robosuite)
    if unknown := set(arguments.work) - set(known):
        parser.error(f"unknown work {', '.join(unknown)}; the choices are {', '.join(known)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    speeds: dict[str, dict[str, list[float]]] = {}
    for work in arguments.work or known:
        contest = known[work]
        taken = speeds[work] = {name: [] for name in ["deguv", *contest.peers]}
        for _ in range(arguments.rounds):
            ours = measure(contest.ours, arguments.seconds, contest.environment)
            taken["deguv"].append(speed(ours))
            for name, command in contest.peers.items():
                taken[name].append(
                    speed(measure(command(ours), arguments.seconds, contest.environment))
                )
        out = sys.stderr if arguments.json else sys.stdout
        unit = "frames/s" if "frames_per_second" in ours else "updates/s"
        print(f"{work}: deguv {spread(taken['deguv'])} {unit}", file=out)
        for name in contest.peers:
            ratios = [a / b for a, b in zip(taken["deguv"], taken[name], strict=True)]
            print(f"  {name}: {spread(taken[name])}; ratio {spread(ratios)}", file=out, flush=True)
    if arguments.json:
        print(json.dumps(speeds))


if __name__ == "__main__":
    main()
