"""Times deguv and its peers in turn on the same work, and prints the ratios with their spread."""

import argparse
import ctypes.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peers import peer_python

HERE = Path(__file__).parent
WORKS = ("env", "actor", "update-paper", "update-quick", "replay")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")

Result = dict[str, Any]
Round = Iterator[tuple[str, Result]]  # Ours first. Peers are given the sizes that it reports.


class Bench:
    def __init__(self, program: Path, seconds: int) -> None:
        self.program = program
        self.seconds = seconds

    def measure(self, *command: object, environment: dict[str, str] | None = None) -> Result:
        words = [*map(str, command), "--seconds", str(self.seconds)]
        done = subprocess.run(
            words, env=os.environ | (environment or {}), capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
        result: Result = json.loads(done.stdout[done.stdout.index("{") :])
        return result

    def ours(self, *arguments: object) -> Result:
        return self.measure(self.program, "bench", *arguments, "--json")

    def stepping(self, work: str) -> Round:
        script = peer_python("robosuite"), HERE / "robosuite_env.py", "--program", self.program
        yield "deguv", self.ours(work)
        if work == "env":
            yield "robosuite, no rendering", self.measure(*script, environment=ONE_THREAD)
        if ctypes.util.find_library("OSMesa") is None:
            print("robosuite cannot render here: libOSMesa is not installed", file=sys.stderr)
        elif work == "env":
            yield "robosuite, OSMesa", self.measure(*script, "--render", environment=ONE_THREAD)
        else:
            acting = self.measure(*script, "--render", "--policy", environment=ONE_THREAD)
            yield "robosuite, OSMesa, PyTorch policy", acting

    def updating(self, preset: str) -> Round:
        ours = self.ours("update", "--device", "cpu", "--preset", preset)
        yield "deguv", ours
        script = [sys.executable, HERE / "torch_update.py", "--program", self.program]
        script += ["--preset", preset, "--threads", ours["threads"]]
        script += ["--actions", ours["action_size"], "--states", ours["state_size"]]
        yield "PyTorch, eager fp32", self.measure(*script)
        precision = ["--bf16"] if "bf16" in ours["compute"] else []
        yield "PyTorch, tuned", self.measure(*script, "--tuned", *precision)

    def replaying(self) -> Round:
        script = peer_python("reverb"), HERE / "reverb_replay.py"
        with tempfile.TemporaryDirectory() as folder:
            episodes = Path(folder) / "episodes.safetensors"
            ours = self.ours("replay", "--save-episodes", episodes)
            yield "deguv", ours
            # Reverb listens on every interface, so it gets a network of its own with only loopback.
            isolated = "unshare", "--map-root-user", "--net"
            yield (
                "Reverb",
                self.measure(
                    *isolated, *script, "--episodes", episodes, "--capacity", ours["capacity"]
                ),
            )

    def round(self, work: str) -> Round:
        if work.startswith("update-"):
            return self.updating(work.removeprefix("update-"))
        return self.replaying() if work == "replay" else self.stepping(work)


def speeds(result: Result) -> dict[str, float]:
    if "seconds_per_update" in result:
        return {"updates_per_second": 1 / result["seconds_per_update"]}
    return {name: value for name, value in result.items() if name.endswith("_per_second")}


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.6g} ({min(values):.6g} to {max(values):.6g})"


def describe(title: str, taken: dict[str, list[float]]) -> str:
    lines = [title]
    for name, values in taken.items():
        ratios = [ours / theirs for ours, theirs in zip(taken["deguv"], values, strict=True)]
        lines.append(
            f"  {name}: {spread(values)}" + f"; ratio {spread(ratios)}" * (name != "deguv")
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser("./run compare", description=__doc__)
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("work", nargs="*", choices=WORKS, help="by default, all")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--seconds", type=int, default=5, help="at least, for each measurement")
    parser.add_argument("--json", action="store_true", help="print every measured speed")
    arguments = parser.parse_args()
    bench = Bench(arguments.program, arguments.seconds)
    report = {}
    for work in arguments.work or WORKS:
        taken: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for _ in range(arguments.rounds):
            for name, result in bench.round(work):
                for unit, speed in speeds(result).items():
                    taken[unit][name].append(speed)
        for unit, values in taken.items():
            print(
                describe(f"{work}, {unit}", values),
                file=sys.stderr if arguments.json else sys.stdout,
                flush=True,
            )
        report[work] = taken
    if arguments.json:
        print(json.dumps(report))


if __name__ == "__main__":
    main()
