"""Running the built programs from tests."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("DEGUV_BUILD_DIR", ROOT / ".deguv/build-cpu"))
DEGUV = BUILD / "deguv"
HAS_BF16 = "avx512_bf16" in Path("/proc/cpuinfo").read_text()


def settings(**values):
    return [word for key, value in values.items() for word in ("--set", f"{key}={value}")]


def toy(**values):
    """Arguments for the tiny task, with evaluation kept short."""
    small = {"image_size": 16, "action_repeat": 1, "episode_frames": 5, "long_episode_every": 0}
    small |= {"command_history": False, "discount": 0, "n_step": 1, "random_transitions": 500}
    small |= {"final_episodes": 4, "overlay_images": 64, "batch_size": 32}
    return ["--task", "toy/Point", *settings(**(small | values))]


def run(*arguments, timeout=300, **options):
    command = [DEGUV, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def run_json(*arguments, **options):
    result = run(*arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Process:
    """A role in the background, with its standard error in a file."""

    def __init__(self, log, arguments):
        self.log = log
        with log.open("w") as errors:
            self.popen = subprocess.Popen(
                [DEGUV, *map(str, arguments)], stdout=subprocess.PIPE, stderr=errors, text=True
            )

    def says(self, pattern):
        """Waits for the pattern in the log, and returns its last group."""
        match = wait_until(lambda: re.search(pattern, self.log.read_text()))
        return match[match.lastindex or 0]

    def finish(self, signal=None):
        """Returns standard output, once the role has exited with status 0."""
        if signal is not None:
            self.popen.send_signal(signal)
        output, _ = self.popen.communicate(timeout=120)
        assert self.popen.returncode == 0, self.log.read_text()
        return output
