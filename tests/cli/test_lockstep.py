"""One seed, one set of weights, whatever the timing."""

import signal

import pytest

from program import checkpoint, run_json, settings, toy, trained_past

# Its replay is small enough to evict, and so to depend on the order of its episodes.
TOY = [*toy(replay_capacity=300, random_transitions=100, checkpoint_minutes=0.004), "--lockstep"]
LIFT = [*settings(random_transitions=100, final_episodes=1, overlay_images=16), "--lockstep"]


def weights(folder):
    return {name: tensor.tobytes() for name, tensor in checkpoint(folder)[1].items()}


def train(folder, *arguments):
    run_json("train", "--run-dir", folder, *arguments)
    return weights(folder)


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    return train(tmp_path_factory.mktemp("straight"), *TOY, "--frames", 2000)


def test_the_seed_matters_and_the_actors_and_shards_do_not(straight, tmp_path):
    spread = "--actors", 3, "--shards", 2, *settings(environments=1)
    assert train(tmp_path / "spread", *TOY, "--frames", 2000, *spread) == straight
    assert train(tmp_path / "other", *TOY, "--frames", 2000, "--seed", 2) != straight


def test_stopping_crashing_and_raising_the_budget_change_nothing(straight, tmp_path, start):
    train(tmp_path / "run", *TOY, "--frames", 333)
    for ending, updates in [(signal.SIGINT, 250), (signal.SIGKILL, 450)]:
        process = start(
            "train", "--run-dir", tmp_path / "run", *TOY, "--frames", 2000, "--shards", 2
        )
        trained_past(tmp_path / "run", updates)
        process.popen.send_signal(ending)
        process.popen.wait()
        assert checkpoint(tmp_path / "run")[0]["frames"] < 2000
    assert train(tmp_path / "run", *TOY, "--frames", 2000) == straight


def test_lift_is_the_same_batched_as_singly_and_resumed(tmp_path):
    batched = train(tmp_path / "batched", *LIFT, "--frames", 1100, "--actors", 1)
    singly = *LIFT, "--actors", 2, *settings(environments=1)
    train(tmp_path / "singly", *singly, "--frames", 600)
    assert train(tmp_path / "singly", *singly, "--frames", 1100) == batched
