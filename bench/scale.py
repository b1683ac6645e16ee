"""Measures clusters of real processes on this machine, on Lift. Prints a line of JSON for each."""

import argparse
import json
import os
import re
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from crowd import crowd
from measure import Bench, Result

ANY_PORT = "--listen=127.0.0.1:0"


class Cluster:
    def __init__(self, bench: Bench, folder: Path, stack: ExitStack) -> None:
        self.bench, self.folder, self.stack = bench, folder, stack
        self.roles: dict[str, list[subprocess.Popen[bytes]]] = {}
        self.learner = ""

    def start(self, role: str, *arguments: str) -> Path:
        started = self.roles.setdefault(role, [])
        log = self.folder / f"{role}-{len(started)}.log"
        with log.open("w") as out:
            command = [str(self.bench.program), role, *arguments]
            started.append(subprocess.Popen(command, stdout=out, stderr=out))
        self.stack.callback(started[-1].wait)
        self.stack.callback(started[-1].kill)
        return log

    def serve(self, role: str, *arguments: str) -> str:
        log = self.start(role, ANY_PORT, *arguments)
        while not (found := re.search(r"listening on (\S+)\n", log.read_text())):
            if self.roles[role][-1].poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.1)
        return found[1]

    def status(self) -> Result:
        return self.bench.deguv("status", "--learner", self.learner)

    def warm_up(self, actors: int) -> None:
        for _ in range(actors):
            self.start("actor", "--learner", self.learner)
        while (status := self.status())["actors"] < actors or status["updates"] == 0:
            time.sleep(2)
        time.sleep(5)

    def usage(self) -> Result:
        """Of each role's processes: the sum of CPU seconds, and the most threads and memory."""
        result = {}
        for role, processes in self.roles.items():
            homes = [Path(f"/proc/{process.pid}") for process in processes]
            stats = [(home / "stat").read_text().split() for home in homes]
            sizes = [re.findall(r"Pss: +(\d+)", (h / "smaps_rollup").read_text())[0] for h in homes]
            ticks = sum(int(stat[13]) + int(stat[14]) for stat in stats)
            result[role] = {
                "cores": ticks / os.sysconf("SC_CLK_TCK"),
                "threads": max(int(stat[19]) for stat in stats),
                "mib": max(map(int, sizes)) // 1024,
            }
        return result

    def watch(self, wait: Callable[[], object]) -> Result:
        first, before, began = self.status(), self.usage(), time.monotonic()
        wait()
        last, usage, seconds = self.status(), self.usage(), time.monotonic() - began
        for role, used in usage.items():
            used["cores"] = round((used["cores"] - before[role]["cores"]) / seconds, 3)
        gained = {key: last[key] - first[key] for key in ("frames", "transitions", "updates")}
        rates = {f"{key}_per_second": round(value / seconds, 1) for key, value in gained.items()}
        ratio = round(gained["updates"] / max(1, gained["transitions"]), 4)
        return rates | {"update_ratio": ratio, "policy_lag": last["policy_lag"]} | usage


@contextmanager
def cluster(bench: Bench, shards: int, actors: int, **settings: object) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory(dir=".") as folder, ExitStack() as stack:
        made = Cluster(bench, Path(folder), stack)
        replay = ",".join(made.serve("replay", f"--dir={folder}/{i}") for i in range(shards))
        keys = [f"--set={key}={value}" for key, value in settings.items()]
        place = f"--replay={replay}", f"--run-dir={folder}/run", "--minutes=60"
        made.learner = made.serve("learner", *place, *keys)
        if actors:
            made.warm_up(actors)
        yield made


def many(bench: Bench) -> Iterator[Result]:
    with cluster(bench, shards=4, actors=64) as running:
        yield {"actors": 64} | running.watch(lambda: time.sleep(3 * bench.seconds))


def free(bench: Bench) -> Iterator[Result]:
    """The learner makes few updates, so that the cores are the actors'."""
    for actors in (1, 2, 4):
        with cluster(bench, 1, actors, free_running=True, update_ratio=0.002) as running:
            yield {"actors": actors} | running.watch(lambda: time.sleep(bench.seconds))


def slow(bench: Bench) -> Iterator[Result]:
    """One of three actors runs for a twentieth of the time."""
    with cluster(bench, shards=1, actors=3) as running:

        def hobble() -> None:
            for _ in range(bench.seconds):
                running.roles["actor"][0].send_signal(signal.SIGSTOP)
                time.sleep(0.95)
                running.roles["actor"][0].send_signal(signal.SIGCONT)
                time.sleep(0.05)

        yield {"slow": False} | running.watch(lambda: time.sleep(bench.seconds))
        for _ in range(3):
            yield {"slow": True} | running.watch(hobble)


def connections(bench: Bench) -> Iterator[Result]:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with cluster(bench, shards=1, actors=0) as running:
        yield {"connections": 0} | running.usage()
        calls: Result = {}
        watched = running.watch(lambda: calls.update(crowd(running.learner, 1000, bench.seconds)))
        yield {"connections": 1000, "calls": calls} | watched


def shards(bench: Bench) -> Iterator[Result]:
    for count in (1, 2, 4):
        yield Bench(bench.program, 5).ours("replay", "--shards", count)


def main() -> None:
    works = {work.__name__: work for work in (many, free, slow, connections, shards)}
    parser = argparse.ArgumentParser(
        "./run scale", description=__doc__, epilog="Example: ./run scale"
    )
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("work", nargs="*", choices=list(works), help="by default, all")
    parser.add_argument("--seconds", type=int, default=20, help="for each measurement")
    arguments = parser.parse_args()
    for name in arguments.work or works:
        for result in works[name](Bench(arguments.program, arguments.seconds)):
            print(json.dumps({"work": name} | result), flush=True)


if __name__ == "__main__":
    main()
