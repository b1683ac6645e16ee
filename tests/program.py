"""Running the built programs from tests."""

import csv
import json
import os
import re
import shutil
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
import safetensors.numpy

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("DEGUV_BUILD_DIR", ROOT / ".deguv/build-cpu"))
DEGUV = BUILD / "deguv"
ALGORITHMS = ["deguv", "madi", "madi-sac", "svea", "sgqn", "soda", "curl", "drq", "drqv2", "rad"]
ALGORITHMS += ["sac", "simgrl"]
IN_CI = "CI" in os.environ
HAS_BF16 = "avx512_bf16" in Path("/proc/cpuinfo").read_text()


def needs(*programs):
    """Skips the test without them. CI installs them all, so there it fails."""
    if missing := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if IN_CI else pytest.skip)(f"needs {', '.join(missing)}")


def settings(**values):
    return [word for key, value in values.items() for word in ("--set", f"{key}={value}")]


def toy_values(**values):
    """The tiny task, with evaluation kept short."""
    small = {"task": "toy/Point", "image_size": 16, "action_repeat": 1, "episode_frames": 5}
    small |= {"long_episode_every": 0, "command_history": False, "discount": 0, "n_step": 1}
    small |= {"random_transitions": 500, "final_episodes": 4, "overlay_images": 64}
    return small | {"batch_size": 32} | values


def toy(**values):
    return settings(**toy_values(**values))


def toy_file(folder, **values):
    (folder / "sweep.yaml").write_text(json.dumps(toy_values(**values)))
    return folder / "sweep.yaml"


def briefly(**values):
    """Arguments for an episode or two of any task, and one for each mode."""
    small = {"random_transitions": 20, "update_ratio": 0.05, "overlay_images": 8, "eval_every": 0}
    return ["--frames", 300, *settings(**(small | {"final_episodes": 1} | values))]


def run(*arguments, timeout=300, **options):
    command = [DEGUV, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def run_json(*arguments, **options):
    result = run(*arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused(folder, arguments, words):
    before = contents(folder)
    result = run(*arguments, cwd=folder)
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    message = result.stderr.splitlines()[-1]
    assert message.startswith("deguv: ")
    assert words in message
    assert contents(folder) == before


def wait_until(condition, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return result


def checkpoint(folder):
    """The progress and the tensors of a run's latest."""
    data = (folder / "checkpoints/latest.safetensors").read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return json.loads(header["__metadata__"]["progress"]), safetensors.numpy.load(data)


def trained_past(folder, updates):
    path = folder / "checkpoints/latest.safetensors"
    wait_until(lambda: path.exists() and checkpoint(folder)[0]["updates"] > updates)


def metric_in(page, name):
    value = re.search(rf"^deguv_{name}(?:{{.*}})? (\S+)$", page, re.MULTILINE)
    return float(value[1]) if value else 0


def metric(role, name):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return metric_in(opener.open(role.says(r"metrics: (\S+)\n")).read().decode(), name)


class Process:
    """A program in the background, with its standard error in a file."""

    def __init__(self, log, command):
        self.log = log
        with log.open("w") as errors:
            self.popen = subprocess.Popen(
                list(map(str, command)), stdout=subprocess.PIPE, stderr=errors, text=True
            )

    def says(self, pattern, seconds=60, start=0):
        """Waits for the pattern in the log, and returns its last group."""
        match = wait_until(lambda: re.search(pattern, self.log.read_text()[start:]), seconds)
        return match[match.lastindex or 0]

    def finish(self, signal=None):
        """Returns standard output, once the program has exited with status 0."""
        if signal is not None:
            self.popen.send_signal(signal)
        output, _ = self.popen.communicate(timeout=120)
        assert self.popen.returncode == 0, self.log.read_text()
        return output

    def end(self):
        self.popen.kill()
        self.popen.wait()
        self.popen.stdout.close()
        assert "AddressSanitizer" not in self.log.read_text()
