"""Every built-in task, through the whole system."""

import pytest
from PIL import Image

from program import briefly, run_json

# The sizes of their actions under `quick`.
TASKS = {
    "robosuite/LiftRed": 4,
    "robosuite/Door": 7,
    "robosuite/NutAssemblyRound": 7,
    "robosuite/TwoArmPegInHole": 12,
    "dmc/ball_in_cup-catch": 2,
    "dmc/cartpole-balance": 1,
    "dmc/cartpole-swingup": 1,
    "dmc/finger-spin": 2,
    "dmc/walker-stand": 6,
    "dmc/walker-walk": 6,
    "ur5/VisualReacher": 5,
}


@pytest.mark.parametrize("task", TASKS)
def test_it_trains_and_is_scored_in_its_benchmarks_modes(task, tmp_path):
    result = run_json("train", "--task", task.upper(), *briefly(), "--run-dir", tmp_path)
    suite = task.split("/")[0]
    assert (result["task"], result["action_size"]) == (task, TASKS[task])
    assert result["updates"] > 0
    assert result["proprioception"] == (suite == "ur5")
    assert len(result["modes"]) == {"robosuite": 4, "dmc": 6, "ur5": 2}[suite]
    for score in result["modes"].values():
        assert (score["success"] is None, score["pictures"]) == (suite == "dmc", "built-in")


def test_real_time_training_takes_the_worlds_time(tmp_path):
    options = briefly(real_time=True, episode_frames=25, frames=75)
    task = "--task", "ur5/VisualReacher"
    result = run_json("train", *task, *options, "--actors", 1, "--run-dir", tmp_path)
    assert result["wall_seconds"] > 0.9 * 75 * 0.04


def test_preview_draws_a_column_for_each_mode(tmp_path):
    result = run_json("preview", "--task", "dmc/finger-spin", "--scenes", 2, cwd=tmp_path)
    assert len(result["modes"]) == 6
    assert Image.open(tmp_path / "dmc-finger-spin-preview.png").size == (4 + 6 * 172, 18 + 3 * 172)
