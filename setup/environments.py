"""Creates pinned conda-forge environments with whichever installer the machine has."""

from __future__ import annotations

import importlib.util
import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from workspace import HOME, ROOT, Workspace, say

RATTLER = "py-rattler>=0.22,<0.31"
VALIDATOR = "kubernetes-validate"  # It carries the schemas, so it needs no cluster.
FILES = {
    "cpu": ["environment.yml"],
    "cuda": ["environment.yml", "setup/environment-cuda.yml"],
    "test": ["setup/environment-test.yml"],
    "tools": ["setup/environment-tools.yml"],
    "fuzz": ["environment.yml", "setup/environment-fuzz.yml"],
    "lint": ["setup/environment-lint.yml"],
    "reverb": ["setup/environment-reverb.yml"],
}


def package_specs(name: str) -> list[str]:
    """The environment's dependencies. A later file's pin replaces an earlier one's."""
    specs: dict[str, str] = {}
    for file in FILES[name]:
        listed = (ROOT / file).read_text().split("dependencies:")[1]
        specs.update({spec.split("=")[0]: spec for spec in re.findall(r"- (\S+)", listed)})
    return sorted(specs.values())


def ensure_environment(workspace: Workspace, name: str) -> Path:
    specs = package_specs(name)

    def create(prefix: Path) -> None:
        say(f"installing the {name} environment into {prefix}")
        # Lets the CUDA build be installed and compiled on a machine without a driver.
        env = {"CONDA_OVERRIDE_CUDA": "13.0"} if name == "cuda" else {}
        installer = (
            shutil.which("micromamba")
            or os.environ.get("MAMBA_EXE")
            or shutil.which("conda")
            or os.environ.get("CONDA_EXE")
        )
        if installer:
            options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
            workspace.call([installer, "create", "--prefix", prefix, *options, *specs], env)
        else:
            _create_with_rattler(workspace, prefix, specs, env)

    return workspace.ensure(f"env-{name}", "\n".join(specs), create)


def ensure_tools(workspace: Workspace) -> list[Path]:
    """The folders of the programs that the cluster's tests call."""
    tools = ensure_environment(workspace, "tools") / "bin"

    def install(folder: Path) -> None:
        workspace.call([tools / "python", "-m", "venv", folder])
        workspace.call([folder / "bin/pip", "install", "--quiet", VALIDATOR])

    return [tools, workspace.ensure("validator", VALIDATOR, install) / "bin"]


def _create_with_rattler(
    workspace: Workspace, prefix: Path, specs: list[str], env: Mapping[str, str]
) -> None:
    def install_rattler(folder: Path) -> None:
        say("found neither micromamba nor conda; getting py-rattler from PyPI")
        python: str | Path = sys.executable
        if importlib.util.find_spec("pip") is None:
            workspace.call([python, "-m", "venv", "--clear", HOME / "pip"])
            python = HOME / "pip/bin/python"
        workspace.call([python, "-m", "pip", "install", "--quiet", "--target", folder, RATTLER])

    rattler = workspace.ensure("rattler", f"{RATTLER} {sys.version}", install_rattler)
    workspace.call(
        [sys.executable, ROOT / "setup/rattler_create.py", prefix, *specs],
        {**env, "PYTHONPATH": str(rattler)},
    )
