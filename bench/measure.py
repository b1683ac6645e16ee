"""Runs deguv's benchmarks and the peers' scripts, and reads what they report."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent

Result = dict[str, Any]

# Every algorithm in the set-up of a paper that has it, and then the other two encoders.
ALGORITHMS = {
    **{
        name: [f"--algorithm={name}"] for name in ("deguv", "madi", "svea", "sgqn", "curl", "drqv2")
    },
    **{
        name: [f"--algorithm={name}", "--task=dmc/walker-walk"]
        for name in ("madi-sac", "soda", "drq", "rad", "sac", "simgrl")
    },
    "svea, vit": ["--algorithm=svea", "--task=dmc/walker-walk", "--set=encoder=vit"],
    "rad, spatial softmax": ["--algorithm=rad", "--task=ur5/VisualReacher"],
}


class MeasurementError(Exception):
    """A command failed, or ran out of time."""


class Bench:
    def __init__(self, program: Path, seconds: int) -> None:
        self.program = program
        self.seconds = seconds
        self.deadline: float | None = None  # On the monotonic clock.

    def call(self, *command: object, environment: dict[str, str] | None = None) -> Result:
        words = list(map(str, command))
        with subprocess.Popen(
            words,
            env=os.environ | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,  # So that its compilers can be ended with it.
        ) as process:
            try:
                left = None if self.deadline is None else self.deadline - time.monotonic()
                output, errors = process.communicate(timeout=left)
            except subprocess.TimeoutExpired:
                raise MeasurementError(f"{' '.join(words)} ran out of time") from None
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != 0:
            raise MeasurementError(f"{' '.join(words)} failed:\n{errors[-4000:]}")
        result: Result = json.loads(output[output.index("{") :])
        return result

    def deguv(self, *arguments: object) -> Result:
        return self.call(self.program, *arguments, "--json")

    def measure(self, *command: object, environment: dict[str, str] | None = None) -> Result:
        return self.call(*command, "--seconds", self.seconds, environment=environment)

    def ours(self, *arguments: object) -> Result:
        return self.deguv("bench", *arguments, "--seconds", self.seconds)

    def torch(self, script: str, ours: Result, *arguments: object) -> Result:
        """Runs a script on the sizes and the device of `bench update`'s result."""
        device = ours["compute"].split()[0]
        sizes = ["--actions", ours["action_size"], "--states", ours["state_size"]]
        sizes += [f"--{key}={ours[key]}" for key in ("task", "algorithm", "preset", "encoder")]
        sizes += ["--threads", ours["threads"], "--device", device]
        command = sys.executable, HERE / script, "--program", self.program
        return self.measure(*command, *sizes, *arguments)

    def torch_update(self, ours: Result, tuned: bool) -> Result:
        flags = ["--tuned", *precision(ours)] if tuned else []
        return self.torch("torch_update.py", ours, *flags)


def precision(ours: Result) -> list[str]:
    return ["--bf16"] if "bf16" in ours["compute"] else []
