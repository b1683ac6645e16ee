"""Replays rollouts that were recorded with robosuite 1.4.0 and OpenGL."""

import os
from pathlib import Path

import numpy as np
import pytest

from pictures import assert_alike, picture, replay
from program import ROOT

CASES = Path(os.environ.get("DEGUV_PARITY_CASES", ROOT.parent / "shared/parity"))
WAVES = ["lift-wave", "door-wave", "nut-wave", "peg-wave"]
pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="DEGUV_PARITY_CASES names no folder")


@pytest.mark.parametrize("name", WAVES)
def test_waving_follows_robosuite_at_every_step(name, tmp_path):
    ours, expected = replay(CASES / f"{name}.json", tmp_path)
    arms = sum(joint.startswith("robot") for joint in expected["joints"])
    joints = np.abs(np.subtract(ours["qpos"], expected["qpos"]))[:, :arms].max()
    rewards = np.abs(np.subtract(ours["rewards"], expected["rewards"])).max()
    print(name, "joints", joints, "rewards", rewards)
    assert joints < 0.01
    assert rewards < 0.01
    assert ours["success"] == expected["success"]


def test_grasping_ends_in_success(tmp_path):
    ours, expected = replay(CASES / "lift-grasp.json", tmp_path)
    assert ours["success"][-1] is True
    assert sum(ours["rewards"]) == pytest.approx(sum(expected["rewards"]), rel=0.1)


@pytest.mark.parametrize("name", [*WAVES, "lift-grasp"])
def test_pictures_match_opengl(name, tmp_path):
    replay(CASES / f"{name}.json", tmp_path)
    for step in (0, 30):
        colour, depth = (
            picture(CASES / f"{name}.{kind}_{step:04}.png") for kind in ("rgb", "depth")
        )
        # The cube, the brass handle, the brass peg or the plate.
        reddish = (colour[..., 0] > 1.5 * colour[..., 1:].min(-1)) & (colour[..., 0] > 40)
        assert reddish.sum() > 20
        assert_alike(tmp_path, step, colour, depth, {"the red thing": reddish})
