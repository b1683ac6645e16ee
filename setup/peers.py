"""Installs what `./run compare` times deguv against."""

from __future__ import annotations

from pathlib import Path

from workspace import Workspace, say

# robosuite 1.4 imports termcolor and h5py without declaring them, and fails on newer MuJoCo.
ROBOSUITE = ["robosuite==1.4.0", "mujoco==3.2.7", "termcolor", "h5py"]


def ensure_robosuite(workspace: Workspace, environment: Path) -> Path:
    def install(folder: Path) -> None:
        say("installing robosuite, to compare with")
        workspace.call([environment / "bin/python", "-m", "venv", folder])
        workspace.call([folder / "bin/pip", "install", "--quiet", *ROBOSUITE])

    return workspace.ensure("peer-robosuite", "\n".join([str(environment), *ROBOSUITE]), install)
