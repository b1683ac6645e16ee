"""Creates pinned conda-forge environments with whichever installer the machine has."""

from __future__ import annotations

import importlib.util
import json
import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from workspace import HOME, ROOT, Workspace, say

RATTLER = "py-rattler>=0.22,<0.31"
VALIDATOR = "kubernetes-validate"  # It carries the schemas, so it needs no cluster.
# Of environment.yml and the CUDA file, what the built program does without.
ONLY_TO_BUILD = (
    r"(cli11|cmake|eigen|gmock|gtest|gxx|nanobind|ninja|nlohmann_json|patchelf|pip|python"
    r"|sysroot_linux-64|cuda-(nvcc|.*-dev)|.*-dev)$"
)
FILES = {
    "cpu": ["environment.yml"],
    "cuda": ["environment.yml", "setup/environment-cuda.yml"],
    "test": ["setup/environment-test.yml"],
    "tools": ["setup/environment-tools.yml"],
    "fuzz": ["environment.yml", "setup/environment-fuzz.yml"],
    "lint": ["setup/environment-lint.yml"],
    "package": ["setup/environment-package.yml"],
    "reverb": ["setup/environment-reverb.yml"],
}


def _listed(name: str, section: int) -> list[str]:
    """The lines of the environment's files before `- pip:`, or after it."""
    texts = ((ROOT / file).read_text().split("dependencies:")[1] for file in FILES[name])
    return [
        spec for text in texts for spec in re.findall(r"- (\S+)", text.partition("- pip:")[section])
    ]


def package_specs(name: str) -> list[str]:
    """The environment's conda packages. A later file's pin replaces an earlier one's."""
    return sorted({spec.split("=")[0]: spec for spec in _listed(name, 0)}.values())


def runtime_specs(name: str, environment: Path) -> list[str]:
    """The libraries of a build's environment, at the very builds that it was linked with."""
    wanted = {spec.split("=")[0] for spec in package_specs(name)}
    records = [json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json")]
    return sorted(
        "{name} =={version} {build}".format(**record)
        for record in records
        if record["name"] in wanted and not re.match(ONLY_TO_BUILD, record["name"])
    )


def create_environment(
    workspace: Workspace, prefix: Path, specs: list[str], cuda: bool = False
) -> None:
    # Lets the CUDA build be installed and compiled on a machine without a driver.
    env = {"CONDA_OVERRIDE_CUDA": "13.0"} if cuda else {}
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


def ensure_environment(workspace: Workspace, name: str) -> Path:
    specs, from_pip = package_specs(name), _listed(name, 2)

    def create(prefix: Path) -> None:
        say(f"installing the {name} environment into {prefix}")
        create_environment(workspace, prefix, specs, cuda=name == "cuda")
        if from_pip:
            pip = prefix / "bin/python", "-m", "pip", "install", "--root-user-action=ignore"
            workspace.call([*pip, "--quiet", *from_pip], {"PYTHONNOUSERSITE": "1"})

    return workspace.ensure(f"env-{name}", "\n".join(specs + from_pip), create)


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
