"""The whole system on toy/Point, which can be seen only through a learned mask."""

from PIL import Image

from program import rows, run_json, settings, toy

# An episode of 20 steps returns about 9.3 with the best blind action, and 20 at most.
BLIND, LEARNED = 12, 16


def train(folder, **values):
    arguments = [*toy(final_episodes=40, **values), "--frames", 7000, "--run-dir", folder]
    return run_json("train", *arguments, "--actors", 2, "--shards", 2, *settings(eval_every=2000))


def test_the_system_learns(tmp_path):
    summary = train(tmp_path)
    assert (summary["frames"], summary["updates"]) == (7000, 3250)
    # This needs a masker that learns, and a replay that keeps pictures with their actions.
    assert summary["modes"]["train"]["return"] > LEARNED
    assert summary["modes"]["train"]["success"] > 0.8
    # Actors do well, in their episodes of 5 steps, only if weights reach them.
    assert float(rows(tmp_path / "training.csv")[-1]["episode_return"]) > BLIND / 4
    assert float(rows(tmp_path / "evaluation.csv")[-1]["train_return"]) > BLIND
    assert Image.open(tmp_path / "masks.png").size == (660, 168)
    assert (tmp_path / "masks.mp4").read_bytes()[4:8] == b"ftyp"


def test_it_stays_blind_if_the_masker_cannot_learn(tmp_path):
    assert train(tmp_path, masker_learning_rate=0)["modes"]["train"]["return"] < BLIND


def test_actors_stay_blind_without_the_broadcast(tmp_path):
    train(tmp_path, publish_every=1_000_000)
    assert float(rows(tmp_path / "training.csv")[-1]["episode_return"]) < BLIND / 4
