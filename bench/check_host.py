"""Runs the device checks, the update benchmarks beside PyTorch and timed Lift runs.

The report is rewritten after every step. A step that fails or runs out of time is recorded as
such, and makes the exit status 1.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measure import Bench, MeasurementError, Result

LIMIT_SECONDS = 530


class Host:
    def __init__(self, program: Path, out: Path) -> None:
        self.bench = Bench(program, seconds=3)
        self.out = out
        self.start = time.monotonic()
        self.report: dict[str, Result] = {}

    def left(self) -> float:
        return LIMIT_SECONDS - (time.monotonic() - self.start)

    def step(self, name: str, seconds: float, work: Callable[[], Result]) -> Result:
        began = time.monotonic()
        self.bench.deadline = began + min(seconds, self.left())
        try:
            result = work()
        except MeasurementError as error:
            result = {"error": str(error)}
        self.report[name] = result | {"step_seconds": round(time.monotonic() - began, 1)}
        self.out.write_text(json.dumps(self.report, indent=2) + "\n")
        print(f"{name}: {json.dumps(self.report[name])}", file=sys.stderr, flush=True)
        return result

    def train(self, preset: str, seconds: float, *arguments: str) -> None:
        def work() -> Result:
            with tempfile.TemporaryDirectory(dir=self.out.parent) as folder:
                place = "--run-dir", folder, "--minutes", max(seconds, 1) / 60
                return self.bench.deguv("train", "--preset", preset, *place, *arguments)

        self.step(f"train {preset}", seconds + 45, work)

    def update(self, preset: str) -> Result:
        return self.step(
            f"update {preset}", 30, lambda: self.bench.ours("update", "--preset", preset)
        )

    def peer(self, ours: Result, tuned: bool, seconds: float) -> None:
        def work() -> Result:
            theirs = self.bench.torch_update(ours, tuned)
            return theirs | {"ratio": theirs["seconds_per_update"] / ours["seconds_per_update"]}

        if "error" not in ours:
            kind = "tuned" if tuned else "eager"
            self.step(f"update {ours['preset']}, {kind} PyTorch", seconds, work)

    def run(self) -> None:
        if "error" in self.step("doctor", 60, lambda: self.bench.deguv("doctor")):
            return
        paper, quick = self.update("paper"), self.update("quick")
        self.peer(paper, tuned=True, seconds=170)
        self.peer(paper, tuned=False, seconds=75)
        self.peer(quick, tuned=False, seconds=20)
        self.peer(quick, tuned=True, seconds=min(100, self.left() - 120))
        self.train("quick", min(90, self.left() / 2 - 20), "--frames", "120000")
        # A replay that a small card holds too.
        short = "--set", "final_episodes=4", "--set", "replay_capacity=1e5"
        self.train("paper", self.left() - 45, *short)


def main() -> int:
    parser = argparse.ArgumentParser("check", description=__doc__)
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--out", type=Path, default=Path("deguv-report.json"), help="the report")
    arguments = parser.parse_args()
    host = Host(arguments.program, arguments.out.resolve())
    host.run()
    return int(any("error" in result for result in host.report.values()))


if __name__ == "__main__":
    sys.exit(main())
