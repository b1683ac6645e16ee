"""What `./run lint` does: clang-format, ruff, mypy and clang-tidy over the whole repository."""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workspace import ROOT

GCC_ONLY = r"-include \S+cmake_pch\S+|-fopenmp\b|--param=\S+"


def passes(*command: str | Path) -> bool:
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def tidy(tools: Path, environment: Path, build: Path, sources: list[str]) -> bool:
    """Runs clang-tidy with the build's flags, less those that only GCC understands."""
    commands = json.loads((build / "compile_commands.json").read_text())
    compiler = next(environment.glob("lib/gcc/*/*/include/c++")).parent.parent
    sysroot = next(environment.glob("*/sysroot"))
    flags = f" --gcc-install-dir={compiler} --sysroot={sysroot} -isystem {environment}/include"
    for entry in commands:
        entry["command"] = re.sub(GCC_ONLY, "", entry["command"]) + flags
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(
        len(os.sched_getaffinity(0))
    ) as pool:
        (Path(folder) / "compile_commands.json").write_text(json.dumps(commands))
        runs = [
            pool.submit(passes, tools / "clang-tidy", "--quiet", "-p", folder, source)
            for source in sources
        ]
        return all(run.result() for run in runs)


def main() -> int:
    parser = argparse.ArgumentParser("./run lint", description=__doc__)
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
