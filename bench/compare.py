"""Times deguv and its peers in turn on the same work, and prints the ratios with their spread."""

import argparse
import ctypes.util
import json
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from isolation import ISOLATED
from measure import ALGORITHMS, HERE, Bench, MeasurementError, Result, precision
from peers import peer_python
from whole_run import whole_run

WORKS = (
    "env",
    "actor",
    "update-paper",
    "update-quick",
    "algorithms",
    "replay",
    "run",
    "tasks",
    "modes",
    "serve",
    "python",
)
PRESETS = "paper", "quick"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")

Round = Iterator[tuple[str, Result]]  # Ours first. Peers are given the sizes that it reports.


def stepping(bench: Bench, work: str) -> Round:
    script = peer_python("robosuite"), HERE / "robosuite_env.py", "--program", bench.program
    yield "deguv", bench.ours(work)
    if work == "env":
        yield "robosuite, no rendering", bench.measure(*script, environment=ONE_THREAD)
    if ctypes.util.find_library("OSMesa") is None:
        print("robosuite cannot render here: libOSMesa is not installed", file=sys.stderr)
    elif work == "env":
        yield "robosuite, OSMesa", bench.measure(*script, "--render", environment=ONE_THREAD)
    else:
        acting = bench.measure(*script, "--render", "--policy", environment=ONE_THREAD)
        yield "robosuite, OSMesa, PyTorch policy", acting


def stepping_task(bench: Bench, task: str) -> Round:
    suite, name = task.split("/")
    yield "deguv", bench.ours("env", "--task", task)
    if suite == "dmc":
        script = peer_python("dm_control"), HERE / "dm_control_env.py"
        yield "dm_control, OSMesa", bench.measure(*script, "--task", name, environment=ONE_THREAD)
    elif suite == "robosuite":  # It has no LiftRed, and its Lift is less work.
        script = peer_python("robosuite"), HERE / "robosuite_env.py"
        options = "--program", bench.program, "--task", name.removesuffix("Red")
        for label, flags in (("no rendering", []), ("OSMesa", ["--render"])):
            yield (
                f"robosuite, {label}",
                bench.measure(*script, *options, *flags, environment=ONE_THREAD),
            )


def stepping_modes(bench: Bench, task: Result) -> Round:
    for mode in task["modes"]:
        yield (
            "deguv" if mode == "train" else mode,
            bench.ours("env", "--task", task["name"], "--mode", mode),
        )


def updating(bench: Bench, *arguments: str, eager: bool = True) -> Round:
    ours = bench.ours("update", *arguments)
    yield "deguv", ours
    machine = bench.torch("torch_ceiling.py", ours, *precision(ours))
    floor = machine["flop_per_update"] / machine["ceiling_flop_rate"]
    at_ceiling = f"{machine['flop_per_update'] / 1e9:.3g} GFLOP at the convolution ceiling"
    yield at_ceiling, {"seconds_per_update": floor}
    yield "PyTorch, tuned", bench.torch_update(ours, tuned=True)
    if eager:
        yield "PyTorch, eager fp32", bench.torch_update(ours, tuned=False)


def replaying(bench: Bench) -> Round:
    script = peer_python("reverb"), HERE / "reverb_replay.py"
    with tempfile.TemporaryDirectory() as folder:
        episodes = Path(folder) / "episodes.safetensors"
        ours = bench.ours("replay", "--save-episodes", episodes)
        yield "deguv", ours
        sizes = "--episodes", episodes, "--capacity", ours["capacity"]
        yield "Reverb", bench.measure(*ISOLATED, *script, *sizes)


def serving(bench: Bench, preset: str) -> Round:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder) / "run"
        untrained = "--frames=20", "--set=final_episodes=1", "--set=replay_capacity=1e4"
        bench.deguv(
            "train", "--preset", preset, "--run-dir", run, *untrained, "--set=overlay_images=8"
        )
        bench.deguv("export", run, "--safetensors", run / "policy.safetensors")
        ours = bench.ours("serve", run / "policy.onnx")
        print(preset, json.dumps(ours), file=sys.stderr)
        yield "deguv", ours.pop("direct")
        yield from ((f"deguv, {way}", result) for way, result in ours.items())
        script = sys.executable, HERE / "torch_policy.py", "--program", bench.program, "--run", run
        for label, flags in (("", []), (", keeping earlier masks", ["--keep-masks"])):
            yield f"PyTorch, eager{label}", bench.measure(*script, *flags, environment=ONE_THREAD)


def stepping_from_python(bench: Bench, task: str, preset: str) -> Round:
    names = "--task", task, "--preset", preset
    ours = bench.ours("env", *names)
    yield "deguv", ours
    script = (
        sys.executable,
        HERE / "python_env.py",
        *names,
        "--action-repeat",
        ours["action_repeat"],
    )
    yield "deguv.make", bench.measure(*script, environment=ONE_THREAD)
    yield "deguv.make_vec", bench.measure(*script, "--environments=4", environment=ONE_THREAD)


def figures(bench: Bench, work: str) -> Iterator[tuple[str, str, float]]:
    """One round's, each as its unit, whose it is, and its value."""
    if work == "run":
        yield from ((unit, "deguv", value) for unit, value in whole_run(bench).items())
        return
    if work in ("tasks", "modes"):
        for task in bench.deguv("list")["tasks"]:
            each = (
                stepping_task(bench, task["name"])
                if work == "tasks"
                else stepping_modes(bench, task)
            )
            unit = f"{task['name']}, frames_per_second"
            yield from ((unit, name, result["frames_per_second"]) for name, result in each)
        return
    if work == "serve":
        for preset in PRESETS:
            for name, result in serving(bench, preset):
                yield f"{preset}, actions_per_second", name, result["actions_per_second"]
        return
    if work == "python":
        for task, preset in product(("robosuite/Lift", "dmc/cartpole-swingup"), PRESETS):
            for name, result in stepping_from_python(bench, task, preset):
                yield f"{task}, {preset}, frames_per_second", name, result["frames_per_second"]
        return
    if work == "algorithms":
        for label, arguments in ALGORITHMS.items():
            for name, result in updating(bench, "--preset=paper", *arguments, eager=False):
                print(f"{label}, {name}: {result['seconds_per_update']:.4g} s", file=sys.stderr)
                yield f"{label}, updates_per_second", name, 1 / result["seconds_per_update"]
        return
    if work.startswith("update-"):
        results = updating(bench, "--preset", work.removeprefix("update-"))
    else:
        results = replaying(bench) if work == "replay" else stepping(bench, work)
    for name, result in results:
        if "seconds_per_update" in result:
            yield "updates_per_second", name, 1 / result["seconds_per_update"]
        yield from ((unit, name, result[unit]) for unit in result if unit.endswith("_per_second"))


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
    parser = argparse.ArgumentParser(
        "./run compare", description=__doc__, epilog="Example: ./run compare env serve --rounds 1"
    )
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
            for unit, name, value in figures(bench, work):
                taken[unit][name].append(value)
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
    try:
        main()
    except MeasurementError as error:
        sys.exit(str(error))
