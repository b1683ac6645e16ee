"""Compares deguv with robosuite, dm_control and MuJoCo's OpenGL renderer, as they run."""

import ctypes.util
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pictures import assert_like_recording, record, replay
from program import BUILD, IN_CI

DMC = "ball_in_cup-catch cartpole-balance cartpole-swingup finger-spin walker-stand walker-walk"
# What each reward must pass through, on the way to success.
STAGES = {
    "Door": [(0.15, 0.25), (0.3, 0.5), (1, 1)],
    "NutAssemblyRound": [(0.08, 0.1), (0.35, 0.36), (0.45, 0.51), (0.6, 0.7), (1, 1)],
    "TwoArmPegInHole": [(0.65, 0.8), (0.9, 1)],
}
SCENES = [
    Path(__file__).with_name("features.xml"),
    *map(Path, filter(None, os.environ.get("DEGUV_MORE_SCENES", "").split(":"))),
]
needs_opengl = pytest.mark.skipif(
    not IN_CI and not ctypes.util.find_library("OSMesa"), reason="needs libOSMesa"
)


@pytest.mark.parametrize("task", STAGES)
def test_a_task_solved_in_robosuite_is_solved_here(task, tmp_path):
    record("robosuite", "record_robosuite.py", task, tmp_path / "case.json")
    ours, expected = replay(tmp_path / "case.json", tmp_path)
    for played in (expected, ours):
        assert played["success"][-1] is True
        for low, high in STAGES[task]:
            assert any(low <= reward <= high for reward in played["rewards"]), (low, high)
    errors = np.abs(np.subtract(ours["rewards"], expected["rewards"]))
    print(task, sum(ours["rewards"]), sum(expected["rewards"]), np.median(errors), errors.max())
    assert sum(ours["rewards"]) == pytest.approx(sum(expected["rewards"]), rel=0.1)
    assert np.median(errors) < 0.01


def largest_gap_between_distributions(a, b):
    """The Kolmogorov-Smirnov statistic."""
    both = np.concatenate([a, b])
    shares = [np.searchsorted(np.sort(values), both, "right") / len(values) for values in (a, b)]
    return np.abs(shares[0] - shares[1]).max()


@needs_opengl
@pytest.mark.parametrize("task", DMC.split())
def test_a_control_suite_task_matches_dm_control(task, tmp_path):
    record("dm_control", "record_dm_control.py", f"dmc/{task}", tmp_path)
    ours, expected = replay(tmp_path / "case.json", tmp_path)
    error = np.abs(np.subtract(ours["rewards"], expected["rewards"])).max()
    print(task, "reward", error)
    assert error < 1e-6

    drawn = set()
    for path in tmp_path.glob("*.npz"):
        drawn |= assert_like_recording(tmp_path, int(path.stem), path)
    assert len(drawn) >= 2
    assert ("tendons" in drawn) == task.startswith("ball")

    listing = subprocess.check_output([BUILD / "record_resets", f"dmc/{task}"], text=True)
    resets = np.loadtxt(listing.splitlines()).T, np.load(tmp_path / "resets.npy").round(9).T
    for a, b in zip(*resets, strict=True):
        # Equal distributions stay below this 9,999 times in 10,000.
        assert np.allclose(a, b) or largest_gap_between_distributions(a, b) < 0.1


@needs_opengl
@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.parent.name)
def test_a_scene_looks_as_it_does_in_opengl(scene, tmp_path):
    record("dm_control", "record_scene.py", scene, tmp_path)
    replay(tmp_path / "case.json", tmp_path)
    drawn = assert_like_recording(tmp_path, 0, tmp_path / "0.npz")
    assert len(drawn) >= 3
    assert scene != SCENES[0] or {"sites", "tendons", "body pane"} < drawn
