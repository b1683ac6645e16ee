"""Installs what deguv is timed and tested against, each in an environment of its own."""

from __future__ import annotations

from pathlib import Path

from environments import ensure_environment
from workspace import Workspace, say

# The conda environment that each builds on, and its calls to pip.
PEERS: dict[str, tuple[str, list[list[str]]]] = {
    # robosuite 1.4 imports termcolor and h5py without declaring them, and fails on newer MuJoCo.
    "robosuite": ("test", [["robosuite==1.4.0", "mujoco==3.2.7", "termcolor", "h5py"]]),
    # Its labmaze has no wheel for this Python, and the Control Suite does not use that.
    "dm_control": (
        "test",
        [
            ["mujoco==3.12.0", "dm-env", "dm-tree", "lxml", "pyparsing", "scipy", "tqdm"],
            ["--no-deps", "dm_control==1.0.45"],
        ],
    ),
    "reverb": (
        "reverb",
        [["dm-reverb==0.14.0", "tensorflow-cpu==2.14.1", "numpy<2", "safetensors"]],
    ),
}


def peer_python(name: str) -> Path:
    base, steps = PEERS[name]
    with Workspace() as workspace:
        python = ensure_environment(workspace, base) / "bin/python"

        def install(folder: Path) -> None:
            say(f"installing {name}, to compare with")
            workspace.call([python, "-m", "venv", "--system-site-packages", folder])
            for packages in steps:
                workspace.call([folder / "bin/pip", "install", "--quiet", *packages])

        recipe = "\n".join(word for step in steps for word in step)
        return workspace.ensure(f"peer-{name}", recipe, install) / "bin/python"
