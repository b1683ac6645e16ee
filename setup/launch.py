"""What `./run` does: set up, build, and hand over to the program, the tests or a tool."""

from __future__ import annotations

import argparse
import os
import platform
import signal
import sys
from pathlib import Path
from typing import List, Union

from build import Build, ensure_build
from bundle import make_bundle
from environments import ensure_environment
from gpu import choose_build
from workspace import ROOT, SetupError, Workspace, say

Command = List[Union[str, Path]]


def _build(workspace: Workspace, arguments: list[str]) -> Command:
    parser = argparse.ArgumentParser("./run build", description="Set up and compile.")
    parser.add_argument("--cuda", action="store_true", help="the CUDA build; needs no GPU")
    flavour = "cuda" if parser.parse_args(arguments).cuda else choose_build()
    say(f"built {ensure_build(workspace, flavour, 'deguv').program}")
    return []


def _bundle(workspace: Workspace, arguments: list[str]) -> Command:
    parser = argparse.ArgumentParser("./run bundle", description="Pack for an offline GPU host.")
    parser.add_argument("--out", type=Path, default=Path("deguv-gpu.tar.xz"), help="the archive")
    make_bundle(workspace, parser.parse_args(arguments).out)
    return []


def _python(workspace: Workspace, build: Build) -> Path:
    os.environ.update(
        DEGUV_BUILD_DIR=str(build.folder),
        PYTHONPATH=f"{ROOT}/python:{ROOT}/setup",
        PYTHONNOUSERSITE="1",
    )
    return ensure_environment(workspace, "test") / "bin/python"


def _test(workspace: Workspace, arguments: list[str]) -> Command:
    python = _python(workspace, ensure_build(workspace, choose_build(), "all"))
    os.chdir(ROOT)
    return [python, "-m", "pytest", *arguments]


def _lint(workspace: Workspace, arguments: list[str]) -> Command:
    if "--cuda" in arguments:
        build = ensure_build(workspace, "cuda", "deguv_proto deguv_cuda")
    else:
        build = ensure_build(workspace, "cpu", "deguv_proto")
    folders = ensure_environment(workspace, "lint"), build.environment, build.folder
    return [_python(workspace, build), ROOT / "setup/lint.py", *folders, *arguments]


def _compare(workspace: Workspace, arguments: list[str]) -> Command:
    build = ensure_build(workspace, choose_build(), "deguv")
    # torch.compile needs a compiler, and the build has one.
    os.environ.update(CXX=str(build.environment / "bin/g++"))
    return [_python(workspace, build), ROOT / "bench/compare.py", build.program, *arguments]


VERBS = {"build": _build, "bundle": _bundle, "compare": _compare, "lint": _lint, "test": _test}


def prepare(workspace: Workspace, arguments: list[str]) -> Command:
    """Makes whatever the arguments need, and returns the command that carries them out."""
    if arguments and arguments[0] in VERBS:
        return VERBS[arguments[0]](workspace, arguments[1:])
    return [ensure_build(workspace, choose_build(), "deguv").program, *arguments]


def main() -> int:
    try:
        if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
            raise SetupError("deguv needs Linux on x86-64, or WSL2; the README has a Mac route")
        with Workspace() as workspace:
            command = prepare(workspace, sys.argv[1:])
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        say("interrupted; the next call carries on")
        return 1
    if command:
        # Python ignores this signal, and exec would keep that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(command[0], [str(word) for word in command])
    return 0


if __name__ == "__main__":
    sys.exit(main())
