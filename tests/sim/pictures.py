"""Replays cases, and compares the pictures with OpenGL's."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

from peers import peer_python
from program import run_json


def picture(path):
    return np.array(Image.open(path), dtype=float)


def replay(case, out):
    """Our trajectory, and the case's."""
    run_json("rollout", case, "--out", out)
    return json.loads((out / "trajectory.json").read_text()), json.loads(case.read_text())[
        "expected"
    ]


def record(peer, script, *arguments):
    """Runs one of the recorders beside this file, in the peer's environment."""
    command = [peer_python(peer), Path(__file__).with_name(script), *map(str, arguments)]
    gl = {"MUJOCO_GL": "osmesa", "DISABLE_RENDER_THREAD_OFFLOADING": "1"}
    result = subprocess.run(
        command, env=os.environ | gl, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr


def assert_alike(out, step, colour, depth, objects):
    """`objects` are masks, by name."""
    error = np.abs(picture(out / f"rgb_{step:04}.png") - colour)
    errors = {
        "colour": error.mean(),
        "object": max((error[mask].mean() for mask in objects.values()), default=0),
        "depth": (np.abs(picture(out / f"depth_{step:04}.png") - depth) <= 0.02 * depth).mean(),
    }
    print(out.name, step, {name: round(float(value), 3) for name, value in errors.items()})
    assert errors["colour"] < 10
    assert errors["depth"] > 0.9
    for name, mask in objects.items():
        assert error[mask].mean() < 25, name


def assert_like_recording(out, step, path):
    """Of an .npz from opengl.py."""
    seen = dict(np.load(path))
    assert_alike(out, step, seen.pop("colour"), seen.pop("depth"), seen)
    return set(seen)
