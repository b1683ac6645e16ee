"""Replays rollouts that were recorded with robosuite 1.4.0."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from program import ROOT, run_json

CASES = Path(os.environ.get("DEGUV_PARITY_CASES", ROOT.parent / "shared/parity"))
pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="DEGUV_PARITY_CASES names no folder")


def picture(path):
    return np.array(Image.open(path), dtype=float)


def replay(name, out):
    run_json("rollout", CASES / f"{name}.json", "--out", out)
    expected = json.loads((CASES / f"{name}.json").read_text())["expected"]
    return json.loads((out / "trajectory.json").read_text()), expected


def test_waving_follows_robosuite_at_every_step(tmp_path):
    ours, expected = replay("lift-wave", tmp_path)
    assert np.abs(np.subtract(ours["qpos"], expected["qpos"]))[:, :7].max() < 0.01
    assert np.abs(np.subtract(ours["rewards"], expected["rewards"])).max() < 0.01
    assert ours["success"] == expected["success"]


def test_grasping_ends_in_success(tmp_path):
    ours, expected = replay("lift-grasp", tmp_path)
    assert ours["success"][-1] is True
    assert sum(ours["rewards"]) == pytest.approx(sum(expected["rewards"]), rel=0.1)


@pytest.mark.parametrize("name", ["lift-wave", "lift-grasp"])
def test_pictures_match_opengl(name, tmp_path):
    replay(name, tmp_path)
    for step in ("0000", "0030"):
        colour, depth = (picture(CASES / f"{name}.{kind}_{step}.png") for kind in ("rgb", "depth"))
        error = np.abs(picture(tmp_path / f"rgb_{step}.png") - colour)
        cube = (colour[..., 0] > 1.5 * colour[..., 1]) & (colour[..., 0] > 40)
        assert cube.sum() > 20
        assert error.mean() < 10
        assert error[cube].mean() < 25
        assert (
            np.abs(picture(tmp_path / f"depth_{step}.png") - depth) <= 0.02 * depth
        ).mean() > 0.9
