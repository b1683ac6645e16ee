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
from environments import ensure_environment, ensure_tools
from gpu import choose_build
from install import install, make_package
from wheels import OLDER_PYTHONS, make_wheel
from workspace import ROOT, SetupError, Workspace, say

Command = List[Union[str, Path]]
# Protocol Buffers' library is not instrumented, so its containers' annotations would be half true.
ASAN_OPTIONS = "detect_container_overflow=0:quarantine_size_mb=32"


def _build(workspace: Workspace, arguments: list[str]) -> Command:
    parser = argparse.ArgumentParser(
        "./run build", description="Set up and compile.", epilog="Example: ./run build --cuda"
    )
    parser.add_argument("--cuda", action="store_true", help="the CUDA build; needs no GPU")
    flavour = "cuda" if parser.parse_args(arguments).cuda else choose_build()
    say(f"built {ensure_build(workspace, flavour, 'deguv').program}")
    return []


def _bundle(workspace: Workspace, arguments: list[str]) -> Command:
    parser = argparse.ArgumentParser(
        "./run bundle",
        description="Pack for an offline GPU host.",
        epilog="Example: ./run bundle --out gpu.tar.xz",
    )
    parser.add_argument("--out", type=Path, default=Path("deguv-gpu.tar.xz"), help="the archive")
    make_bundle(workspace, parser.parse_args(arguments).out)
    return []


def _install(workspace: Workspace, arguments: list[str]) -> Command:
    parser = argparse.ArgumentParser(
        "./run install",
        description="Install a deguv that needs no checkout.",
        epilog="Example: ./run install --prefix ~/.local",
    )
    parser.add_argument("--prefix", type=Path, required=True, help="it becomes PREFIX/bin/deguv")
    prefix = parser.parse_args(arguments).prefix
    install(workspace, choose_build(), prefix)
    return []


def _package(workspace: Workspace, arguments: list[str]) -> Command:
    parser = argparse.ArgumentParser(
        "./run package",
        description="Build the conda package.",
        epilog="Example: ./run package --out dist/conda",
    )
    parser.add_argument("--out", type=Path, default=Path("dist/conda"), help="a channel's folder")
    out = parser.parse_args(arguments).out
    make_package(workspace, choose_build(), out)
    return []


def _wheel(workspace: Workspace, arguments: list[str]) -> Command:
    parser = argparse.ArgumentParser(
        "./run wheel",
        description="Build the Python package.",
        epilog="Example: ./run wheel --python 3.10 && pip install dist/deguv-*.whl",
    )
    parser.add_argument("--out", type=Path, default=Path("dist"), help="the folder")
    parser.add_argument(
        "--python",
        choices=[*OLDER_PYTHONS, *(f"3.{minor}" for minor in range(12, 20))],
        default="{}.{}".format(*sys.version_info),
        metavar="3.N",
        help="by default, python3's version; a wheel for 3.12 serves every later one",
    )
    wanted = parser.parse_args(arguments)
    make_wheel(workspace, choose_build(), wanted.python, wanted.out)
    return []


def _python(workspace: Workspace, build: Build) -> Path:
    os.environ.update(
        DEGUV_BUILD_DIR=str(build.folder),
        PYTHONPATH=f"{build.folder}/python:{ROOT}/python:{ROOT}/setup",
        PYTHONNOUSERSITE="1",
    )
    return ensure_environment(workspace, "test") / "bin/python"


def _test(workspace: Workspace, arguments: list[str]) -> Command:
    if "--asan" in arguments:
        arguments.remove("--asan")
        build = ensure_build(workspace, "cpu", "all", ("asan", ["-DDEGUV_SANITIZE=address"]))
        os.environ.update(ASAN_OPTIONS=ASAN_OPTIONS)
    else:
        build = ensure_build(workspace, choose_build(), "all")
    python = _python(workspace, build)
    folders = [python.parent, *ensure_tools(workspace), os.environ["PATH"], "/usr/sbin", "/sbin"]
    os.environ.update(PATH=os.pathsep.join(map(str, folders)))
    os.chdir(ROOT)
    return [python, "-m", "pytest", *arguments]


def _fuzz(workspace: Workspace, arguments: list[str]) -> Command:
    parser = argparse.ArgumentParser(
        "./run fuzz",
        description="Run libFuzzer on a reader.",
        epilog="Example: ./run fuzz chunks --seconds 60",
    )
    parser.add_argument("reader", choices=["chunks", "checkpoints"])
    parser.add_argument("--seconds", type=int, default=600)
    wanted = parser.parse_args(arguments)
    target = f"fuzz_{wanted.reader}"
    folder = ensure_build(workspace, "fuzz", target, ("fuzz", ["-DDEGUV_SANITIZE=fuzzer"])).folder
    corpus = folder / f"{wanted.reader}-corpus"
    corpus.mkdir(exist_ok=True)
    os.environ.update(ASAN_OPTIONS=ASAN_OPTIONS, DEGUV_CORPUS=str(corpus))
    limits = f"-max_total_time={wanted.seconds}", "-timeout=10", "-close_fd_mask=2"
    return [folder / target, corpus, f"-artifact_prefix={folder}/", *limits]


def _lint(workspace: Workspace, arguments: list[str]) -> Command:
    if "--cuda" in arguments:
        build = ensure_build(workspace, "cuda", "deguv_generated deguv_cuda")
    else:
        build = ensure_build(workspace, "cpu", "deguv_generated")
    folders = ensure_environment(workspace, "lint"), build.environment, build.folder
    return [_python(workspace, build), ROOT / "setup/lint.py", *folders, *arguments]


def _compare(workspace: Workspace, arguments: list[str]) -> Command:
    build = ensure_build(workspace, choose_build(), "deguv deguv_python")
    # torch.compile needs a compiler, and the build has one.
    os.environ.update(CXX=str(build.environment / "bin/g++"))
    return [_python(workspace, build), ROOT / "bench/compare.py", build.program, *arguments]


def _rehearse(workspace: Workspace, arguments: list[str]) -> Command:
    build = ensure_build(workspace, choose_build(), "all")
    return [_python(workspace, build), ROOT / "bench/rehearse.py", build.program, *arguments]


def _scale(workspace: Workspace, arguments: list[str]) -> Command:
    build = ensure_build(workspace, choose_build(), "deguv")
    return [_python(workspace, build), ROOT / "bench/scale.py", build.program, *arguments]


PACKING = _build, _bundle, _install, _package, _wheel
CHECKING = _compare, _fuzz, _lint, _rehearse, _scale, _test
VERBS = {verb.__name__.lstrip("_"): verb for verb in PACKING + CHECKING}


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
