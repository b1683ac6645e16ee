"""Sets a whole training run beside what the speeds of its parts allow."""

import csv
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from measure import Bench, MeasurementError, Result

FRAMES = 30_000
CAPACITY = 4000  # Transitions: full after about a quarter of the run.


def _train(program: Path, folder: Path) -> tuple[list[int], str]:
    """The run's resident memory once a second while it learns, and its log."""
    command = [str(program), "train", "--run-dir", str(folder / "run"), "--frames", str(FRAMES)]
    command += ["--set", f"replay_capacity={CAPACITY}", "--set", "final_episodes=1"]
    log, memory = folder / "log", []
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as run:
        while run.poll() is None and "evaluating" not in log.read_text():
            if resident := re.search(
                r"VmRSS:\s+(\d+)", Path(f"/proc/{run.pid}/status").read_text()
            ):
                memory.append(1024 * int(resident[1]))
            time.sleep(1)
    if run.returncode != 0:
        raise MeasurementError(log.read_text())
    return memory, log.read_text()


def whole_run(bench: Bench) -> Result:
    with tempfile.TemporaryDirectory(dir=".") as name:
        memory, log = _train(bench.program, Path(name))
        *_, last = csv.DictReader((Path(name) / "run/training.csv").read_text().splitlines())
    threads, actors = (int(re.findall(rf"(\d+) {role}", log)[0]) for role in ("thread", "actor"))
    update = bench.ours("update", "--set", f"threads={threads}", "--transitions", CAPACITY)
    actor = bench.ours("actor", "--preset", "quick")
    # Each role has cores of its own, so the slower sets the pace.
    allowed = max(
        float(last["updates"]) * update["seconds_per_update"],
        FRAMES / (actors * actor["frames_per_second"]),
    )
    fifth = len(memory) // 5
    early, late = memory[-2 * fifth : -fifth], memory[-fifth:]
    return {
        "seconds": float(last["seconds"]),
        "over_allowed": float(last["seconds"]) / allowed,
        "memory_mib": statistics.median(late) / 2**20,
        "memory_growth": statistics.median(late) / statistics.median(early),
    }
