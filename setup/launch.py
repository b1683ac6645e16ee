"""What `./run` does: set up, build, and hand over to the program, the tests or a tool."""

from __future__ import annotations

import argparse
import os
import platform
import signal
import sys
from pathlib import Path

from build import ensure_build
from environments import ensure_environment
from gpu import choose_build
from workspace import ROOT, SetupError, Workspace, say


def prepare(workspace: Workspace, arguments: list[str]) -> list[str | Path]:
    """Makes whatever the arguments need, and returns the command that carries them out."""
    verb, rest = arguments[0] if arguments else "", arguments[1:]
    if verb == "build":
        parser = argparse.ArgumentParser("./run build", description="Set up and compile.")
        parser.add_argument("--cuda", action="store_true", help="the CUDA build; needs no GPU")
        flavour = "cuda" if parser.parse_args(rest).cuda else choose_build()
        say(f"built {ensure_build(workspace, flavour, 'deguv').program}")
        return []
    if verb not in ("test", "lint", "compare"):
        return [ensure_build(workspace, choose_build(), "deguv").program, *arguments]

    targets = {"test": "all", "lint": "deguv_proto", "compare": "deguv"}
    build = ensure_build(workspace, "cpu" if verb == "lint" else choose_build(), targets[verb])
    python = ensure_environment(workspace, "test") / "bin/python"
    os.environ.update(
        DEGUV_BUILD_DIR=str(build.folder),
        PYTHONPATH=f"{ROOT}/python:{ROOT}/setup",
        PYTHONNOUSERSITE="1",
    )
    if verb == "test":
        os.chdir(ROOT)
        return [python, "-m", "pytest", *rest]
    if verb == "lint":
        linters = ensure_environment(workspace, "lint")
        return [python, ROOT / "setup/lint.py", linters, build.environment, build.folder, *rest]
    # torch.compile needs a compiler, and the build has one.
    os.environ.update(CXX=str(build.environment / "bin/g++"))
    return [python, ROOT / "bench/compare.py", build.program, *rest]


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
        signal.signal(
            signal.SIGPIPE, signal.SIG_DFL
        )  # Python ignores it, and exec would keep that.
        os.execv(command[0], [str(word) for word in command])
    return 0


if __name__ == "__main__":
    sys.exit(main())
