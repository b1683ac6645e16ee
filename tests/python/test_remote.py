import json

import gymnasium
import numpy as np
import pytest

import deguv
from program import assert_refused, briefly, checkpoint, run, run_json, settings, toy

ANY_PORT = "127.0.0.1:0"


class Lamp(gymnasium.Env):
    """Name the lit half of the picture. Guessing returns 2.5."""

    observation_space = gymnasium.spaces.Box(0, 255, (48, 48, 3), np.uint8)
    action_space = gymnasium.spaces.Discrete(2)
    horizon = 5
    reward = 1.0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self._light(), {}

    def step(self, action):
        right = action == self._side
        return self._light(), self.reward * right, False, False, {"is_success": right}

    def _light(self):
        self._side = self.np_random.integers(2)
        picture = np.zeros((48, 48, 3), np.uint8)
        picture[:, 24 * self._side : 24 * (self._side + 1)] = 255
        return picture


def remote(offer):
    return "--task", offer.task, "--environment", offer.address


def test_an_offered_environment_is_learned_on_a_cluster(tmp_path, start, credentials):
    secure = "--credentials", credentials
    with deguv.Offer(Lamp, ANY_PORT, credentials=credentials) as offer:
        shard = start("replay", "--listen", ANY_PORT, "--dir", tmp_path / "replay", *secure)
        values = toy(algorithm="drq", frame_stack=1, final_episodes=20, eval_every=0)
        place = "--replay", shard.says(r"listening on (\S+)\n"), "--run-dir", tmp_path / "run"
        learner = start(
            "learner",
            *values,
            *remote(offer),
            *place,
            *secure,
            "--frames=1500",
            "--json",
            "--listen",
            ANY_PORT,
        )
        address = learner.says(r"listening on (\S+)\n")
        start("actor", "--learner", address, "--environment", offer.address, *secure)
        assert json.loads(learner.finish())["modes"]["train"]["return"] > 4.5
    assert run_json("export", tmp_path / "run")["card"]["run"]["task"] == "remote/Lamp"


def test_a_third_partys_rendered_environment_fills_the_replay(tmp_path):
    with deguv.Offer(
        lambda: gymnasium.make("CartPole-v1", render_mode="rgb_array"), ANY_PORT
    ) as offer:
        assert_refused(tmp_path, ["train", *remote(offer)], "it offers no depth")
        run_json("train", *remote(offer), "--algorithm=drq", "--run-dir", tmp_path, *briefly())
    episodes = list(deguv.read_replay(tmp_path))
    assert sum(episode.terminal for episode in episodes) > 3
    for episode in episodes:
        assert episode.rewards.sum() == episode.frames
        assert episode.colour.std() > 10


def test_a_single_robot_fine_tunes_an_earlier_run(lift, tmp_path):
    robot = deguv.make("robosuite/Lift", action_repeat=1, image_size=96)
    with deguv.Offer(robot, ANY_PORT, name="Cell", horizon=20, like=lift / "policy.onnx") as offer:
        command = "train", *remote(offer), "--run-dir=tuned", *settings(start_from=lift)
        refused = run(*command, *briefly(), cwd=tmp_path)
        assert (refused.returncode, "--set 'frame_stack=2'" in refused.stderr) == (2, True)
        run_json(*command, *briefly(frame_stack=2), cwd=tmp_path)
    (_, before), (progress, after) = checkpoint(lift), checkpoint(tmp_path / "tuned")
    assert progress["updates"] > 0
    assert 0 < np.abs(after["encoder.conv0.weight"] - before["encoder.conv0.weight"]).max() < 0.02
    rig = run_json("export", tmp_path / "tuned")["card"]["rig"]
    assert rig == deguv.read_card(lift / "policy.onnx")["rig"]


def test_a_broken_environment_ends_the_run_with_its_cause(tmp_path):
    broken = type("Broken", (Lamp,), {"reward": float("nan")})
    with deguv.Offer(broken, ANY_PORT) as offer:
        result = run("train", *remote(offer), "--algorithm=drq", *briefly(), cwd=tmp_path)
        assert (result.returncode, "gave a reward of nan" in result.stderr) == (1, True)
        wrong = "train", "--task=remote/Other", "--environment", offer.address
        assert_refused(tmp_path, wrong, "is remote/Broken")
    with pytest.raises(ValueError, match="not loopback"):
        deguv.Offer(Lamp, "0.0.0.0:0")
    with pytest.raises(ValueError, match="render_mode='rgb_array'"):
        deguv.Offer(gymnasium.make("CartPole-v1"), ANY_PORT)
