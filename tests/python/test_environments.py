import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import deguv
from program import ROOT


@pytest.mark.parametrize("task", deguv.tasks())
def test_gymnasiums_checker_has_no_complaint(task):
    env = gymnasium.make(f"deguv/{task.replace('/', '-')}-v0", render_mode="rgb_array")
    with warnings.catch_warnings(action="error"):
        check_env(env.unwrapped)


def test_a_vector_plays_as_single_environments_do_across_episodes():
    settings = {"mode": "video_hard", "frame_stack": 2, "action_repeat": 50, "image_size": 16}
    ours = deguv.make_vec("dmc/cartpole-swingup", 3, threads=2, **settings)
    singles = gymnasium.vector.SyncVectorEnv(
        [lambda: deguv.make("dmc/cartpole-swingup", **settings)] * 3
    )
    assert data_equivalence(ours.reset(seed=5), singles.reset(seed=5), exact=True)
    ours.action_space.seed(1)
    ends = 0
    for _ in range(45):
        actions = ours.action_space.sample()
        results = ours.step(actions)
        assert data_equivalence(results, singles.step(actions), exact=True)
        ends += results[3].sum()
    assert ends == 6


def test_a_task_file_is_played_and_placed():
    env = deguv.make(ROOT / "examples/lift.yaml", image_size=300, controller="OSC_POSE")
    first, _ = env.reset(seed=1)
    start = env.positions
    later, reward, *_, info = env.step(np.ones(7))
    assert (later["colour"].shape, info) == ((1, 300, 300, 3), {"success": False})
    assert 0 < reward < 1
    assert not np.array_equal(later["depth"], first["depth"])
    assert data_equivalence(env.place(start), first, exact=True)


def test_mistakes_are_named():
    for options, words in [
        ({"task": "robosuite/Lyft"}, "robosuite/Lift"),
        ({"task": "toy/Point", "mode": "fog"}, "fog"),
        ({"task": "toy/Point", "frame_stak": 2}, "frame_stack"),
        ({"task": "toy/Point", "image_size": 10**6}, "from 8 to 2048"),
    ]:
        with pytest.raises(ValueError, match=words):
            deguv.make(**options)
    env = deguv.make("robosuite/Lift")
    with pytest.raises(RuntimeError, match="call reset first"):
        env.step(np.zeros(4))
    env.reset()
    for action, words in (([0] * 7, r"must be \(4,\)"), ([np.nan] * 4, "not finite")):
        with pytest.raises(ValueError, match=words):
            env.step(action)


def test_libtorch_is_not_loaded():
    script = "import deguv; deguv.make('toy/Point'); print(open('/proc/self/maps').read())"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "mujoco" in loaded
    assert "libtorch" not in loaded
