"""Snapshots, and what the closing evaluation scores."""

import json
import os
import shutil
import signal

import pytest

from program import assert_refused, briefly, rows, run_json, settings, toy


def test_snapshots_are_exact_and_a_stop_loses_none_that_wait(tmp_path, start):
    # Scoring one takes far longer than the training between two, even on every core.
    episodes = min(10_000, 150 * len(os.sched_getaffinity(0)))
    command = (
        "train",
        *toy(eval_every=100, eval_episodes=episodes),
        "--frames",
        1200,
        "--run-dir",
        tmp_path,
    )
    first = start(*command, "--json")
    first.says(r"1200 frames \|")
    assert json.loads(first.finish(signal.SIGINT))["interrupted"]
    assert any((tmp_path / "snapshots/queued").iterdir())

    assert run_json(*command)["snapshots"] == 0
    scored = sorted(
        (int(row["frames"]), int(row["updates"])) for row in rows(tmp_path / "evaluation.csv")
    )
    assert scored == [(frames, max(0, frames - 500) // 2) for frames in range(100, 1201, 100)]
    assert not any((tmp_path / "snapshots").rglob("*.safetensors"))
    assert len(list((tmp_path / "masks").iterdir())) == 12


def test_the_last_share_of_training_is_pooled(tmp_path):
    folder = tmp_path / "run"
    values = toy(eval_every=100, scored_share=0.2, final_episodes=5)
    summary = run_json("train", *values, "--frames", 1000, "--run-dir", folder)
    assert (summary["snapshots"], summary["modes"]["train"]["episodes"]) == (2, 10)
    assert run_json("eval", folder)["modes"] == summary["modes"]
    assert_refused(tmp_path, ["eval", folder, *settings(scored_share=0.5)], "only 0.2")

    def total(frames, episodes):
        shutil.copy(
            folder / f"snapshots/{frames}.safetensors", folder / "checkpoints/latest.safetensors"
        )
        scores = run_json("eval", folder, "--episodes", episodes, *settings(scored_share=0))
        return episodes * scores["modes"]["train"]["return"]

    # The first snapshot plays episodes 0 to 4, and the second 5 to 9.
    pooled = (total(900, 5) + total(1000, 10) - total(1000, 5)) / 10
    assert summary["modes"]["train"]["return"] == pytest.approx(pooled)


def test_masks_are_scored_against_what_the_renderer_drew(tmp_path):
    # Untrained, this masker keeps the square, which is near, and little of a wall far beyond 0.8 m.
    near = toy(masker="near", masker_learning_rate=0, depth_scale=20)
    mask = run_json("train", *near, "--frames", 100, "--run-dir", tmp_path)["modes"]["train"][
        "mask"
    ]
    assert (mask["objects"], mask["background"], mask["robot"]) == (1, 0, None)
    assert mask["coverage"] == pytest.approx(1 / 16)


def test_training_among_distractions_stores_them(tmp_path):
    def stored(mode):
        values = (
            "--task",
            "dmc/cartpole-balance",
            *briefly(train_mode=mode),
            "--run-dir",
            tmp_path / mode,
        )
        run_json("train", *values)
        return sum(path.stat().st_size for path in (tmp_path / mode).rglob("*.segment"))

    assert stored("Video_Hard") > 2 * stored("train")
    assert_refused(tmp_path, ["train", *settings(train_mode="video_hard")], "unknown train_mode")
