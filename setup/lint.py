"""What `./run lint` does: clang-format, ruff, mypy and clang-tidy over the whole repository."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workspace import ROOT

NOT_FOR_CLANG = r"-include \S+cmake_pch\S+|-fopenmp\b|--param=\S+| -[oc] \S+| -O\d"


def passes(*command: str | Path) -> bool:
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def precompile(tools: Path, header: str, flags: str, output: Path) -> bool:
    words = (
        "--no-default-config",
        "-x",
        "c++-header",
        "-fpch-instantiate-templates",
        "-o",
        output,
        header,
    )
    return passes(tools / "clang", *shlex.split(flags), *words)


def tidy(tools: Path, environment: Path, build: Path, sources: list[str]) -> bool:
    """Runs clang-tidy with the build's flags, less those that only GCC understands."""
    compiler = next(environment.glob("lib/gcc/*/*/include/c++")).parent.parent
    sysroot = next(environment.glob("*/sysroot"))
    system = f" --gcc-install-dir={compiler} --sysroot={sysroot} -isystem {environment}/include"
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in entries}
    # Most of its time goes to parsing, so files that share a header and flags share that work.
    groups = defaultdict(list)
    for source in sources:
        if ROOT / source not in commands:
            print(f"{source} is in no target of this build; is DDS installed? See .ci/run")
            return False
        command = commands[ROOT / source].split(maxsplit=1)[1]
        header = re.search(r"-include (\S+cmake_pch\S+)", command)
        groups[header[1] if header else "", re.sub(NOT_FOR_CLANG, "", command) + system].append(
            source
        )

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(
        len(os.sched_getaffinity(0))
    ) as pool:
        shared = {
            key: Path(folder) / f"{index}.pch"
            for index, (key, members) in enumerate(groups.items())
            if key[0] and len(members) > 1
        }
        if not all(pool.map(lambda key: precompile(tools, key[0], key[1], shared[key]), shared)):
            return False
        runs = []
        for key, members in groups.items():
            flags = shlex.split(key[1]) + (
                ["-include-pch", str(shared[key])] if key in shared else []
            )
            runs += [
                pool.submit(passes, tools / "clang-tidy", "--quiet", source, "--", *flags)
                for source in members
            ]
        return all(run.result() for run in runs)


def main() -> int:
    parser = argparse.ArgumentParser(
        "./run lint", description=__doc__, epilog="Example: ./run lint replay"
    )
    for name in ("linters", "environment", "build"):
        parser.add_argument(name, type=Path, help=argparse.SUPPRESS)
    parser.add_argument("only", nargs="*", help="give clang-tidy only these folders or files")
    parser.add_argument("--cuda", action="store_true", help="compile and lint the CUDA code too")
    arguments = parser.parse_intermixed_args()
    clang, python = arguments.linters / "bin", Path(sys.executable).parent
    listing = [
        "git",
        "ls-files",
        "--cached",
        "--others",
        "--exclude-standard",
        "*.cc",
        "*.h",
        "*.cu",
    ]
    files = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    sources = [
        f for f in files if f.endswith(".cc") and f.startswith(tuple(arguments.only or [""]))
    ]
    if not arguments.cuda:
        sources = [source for source in sources if not source.startswith("ops/cuda/")]
    results = {
        "clang-format": passes(clang / "clang-format", "--dry-run", "--Werror", *files),
        "ruff format": passes(python / "ruff", "format", "--check"),
        "ruff check": passes(python / "ruff", "check"),
        "mypy": passes(python / "mypy"),
        "clang-tidy": tidy(clang, arguments.environment, arguments.build, sources),
    }
    for name, passed in results.items():
        print(f"{name}: {'clean' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
