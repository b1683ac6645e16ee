import shutil

import numpy as np
import pytest

import deguv


def test_a_runs_episodes_are_read_whole(lift):
    episodes = list(deguv.read_replay(lift))
    assert sum(episode.frames for episode in episodes) == 300
    seen, _ = deguv.make("robosuite/Lift").reset(seed=1)
    for episode in episodes:
        assert len(episode.colour) == len(episode.depth) == len(episode.rewards) + 1
        assert np.array_equal(episode.states[1:, :4], episode.actions)
        assert np.abs(episode.colour[0].astype(int) - seen["colour"][0]).mean() < 5
        assert np.median(episode.depth[0].astype(int) - seen["depth"][0]) == 0


def test_damage_costs_one_episode_and_is_reported(lift, tmp_path):
    shutil.copytree(lift / "replay", tmp_path / "replay")
    path = max(tmp_path.rglob("*.segment"), key=lambda path: path.stat().st_size)
    data = bytearray(path.read_bytes())
    data[1000] ^= 1
    path.write_bytes(data)
    with pytest.warns(UserWarning, match="damaged bytes"):
        assert len(list(deguv.read_replay(tmp_path))) == len(list(deguv.read_replay(lift))) - 1
    assert path.read_bytes() == data
    with pytest.raises(FileNotFoundError, match="holds no replay"):
        deguv.read_replay(lift / "checkpoints")
