"""Configures and compiles the program."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from assets import ensure_assets
from environments import ensure_environment, package_specs
from workspace import ROOT, Workspace, say

GIB_PER_COMPILER = 2


@dataclass(frozen=True)
class Build:
    folder: Path
    environment: Path
    flavour: str

    @property
    def program(self) -> Path:
        return self.folder / "deguv"


def version() -> str:
    return str(
        re.findall(r"project\(deguv VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
    )


def _jobs() -> int:
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**30
    return max(1, min(len(os.sched_getaffinity(0)), memory_gib // GIB_PER_COMPILER))


def ensure_build(
    workspace: Workspace, flavour: str, targets: str, variant: tuple[str, list[str]] | None = None
) -> Build:
    """A variant has a folder of its own name, and further options for CMake."""
    name, further = variant or (flavour, [])
    environment = ensure_environment(workspace, flavour)
    assets = ensure_assets(workspace, environment)
    tools = environment / "bin"
    # The user's own flags and library paths belong to other compilers.
    env = dict.fromkeys(["CXXFLAGS", "LDFLAGS", "LD_LIBRARY_PATH", "CMAKE_PREFIX_PATH"], "")
    env["PATH"] = f"{tools}{os.pathsep}{os.environ['PATH']}"
    options = [
        "-GNinja",
        "--log-level=WARNING",
        f"-DCMAKE_CXX_COMPILER={tools / ('clang++' if flavour == 'fuzz' else 'g++')}",
        f"-DCMAKE_PREFIX_PATH={environment}",
        f"-DDEGUV_ASSETS={assets}",
        f"-DDEGUV_CUDA={flavour == 'cuda'}",
        *further,
    ]

    def configure(folder: Path) -> None:
        workspace.call([tools / "cmake", "-S", ROOT, "-B", folder, *options], env)

    folder = workspace.ensure(
        f"build-{name}", "\n".join(options + package_specs(flavour)), configure
    )
    if not variant and shutil.which("idlc") and not (folder / "generated/dds").exists():
        configure(folder)  # Cyclone DDS has been installed since.
    ninja = [str(tools / "ninja"), "-C", str(folder), f"-j{_jobs()}", *targets.split()]
    if b"no work to do" not in subprocess.run([*ninja, "-n"], capture_output=True).stdout:
        say("compiling")
        workspace.call(ninja, env)
    return Build(folder, environment, flavour)
