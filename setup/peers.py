"""Installs what `./run compare` times deguv against, each in an environment of its own."""

from __future__ import annotations

from pathlib import Path

from environments import ensure_environment
from workspace import Workspace, say

# The conda environment that each builds on, and its packages from PyPI.
PEERS = {
    # robosuite 1.4 imports termcolor and h5py without declaring them, and fails on newer MuJoCo.
    "robosuite": ("test", ["robosuite==1.4.0", "mujoco==3.2.7", "termcolor", "h5py"]),
    "reverb": ("reverb", ["dm-reverb==0.14.0", "tensorflow-cpu==2.14.1", "numpy<2", "safetensors"]),
}


def peer_python(name: str) -> Path:
    base, packages = PEERS[name]
    with Workspace() as workspace:
        python = ensure_environment(workspace, base) / "bin/python"

        def install(folder: Path) -> None:
            say(f"installing {name}, to compare with")
            workspace.call([python, "-m", "venv", "--system-site-packages", folder])
            workspace.call([folder / "bin/pip", "install", "--quiet", *packages])

        return workspace.ensure(f"peer-{name}", "\n".join(packages), install) / "bin/python"
