"""Stopping, resuming and scoring runs."""

import json
import shutil
import signal

import pytest

from program import briefly, checkpoint, rows, run, run_json, settings, toy, trained_past


def test_a_short_lift_run_reports_every_mode(tmp_path):
    result = run("train", "--frames", "2.2e3", *settings(final_episodes=1), cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "orientation is held" in result.stdout
    folder = tmp_path / "runs/robosuite-Lift-deguv-quick-seed1"
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["frames"], summary["updates"], summary["action_size"]) == (2200, 50, 4)
    assert summary["proprioception"] is False
    returns = {mode: score["return"] for mode, score in summary["modes"].items()}
    assert list(returns) == ["train", "easy", "medium", "hard"]
    assert (summary["modes"]["train"]["success"], summary["retention"]) == (0, None)
    assert 0 <= summary["modes"]["train"]["mask"]["gripper"] <= 1
    again = run_json("eval", folder, "--modes", "HARD", "--episodes", 1)
    assert (again["modes"], again["retention"]) == ({"hard": summary["modes"]["hard"]}, None)


def test_the_closing_evaluation_and_the_report_can_cover_every_mode(tmp_path):
    summary = run_json("train", "--run-dir", tmp_path / "run", *briefly(final_modes="all"))
    assert list(summary["modes"])[4:] == ["cam-easy", "cam-hard", "depth-noise", "clutter"]
    run_json("report", tmp_path / "run", "--out", tmp_path / "r.html")
    reported = {
        row["mode"]: float(row["value"])
        for row in rows(tmp_path / "r.csv")
        if (row["measure"], row["source"]) == ("return", "finished")
    }
    returns = {mode: score["return"] for mode, score in summary["modes"].items()}
    assert reported == pytest.approx(returns, rel=1e-4)


def test_retention_is_the_mean_share_of_the_return_in_train(tmp_path):
    summary = run_json("train", "--run-dir", tmp_path, *briefly(task="dmc/cartpole-balance"))
    train, *others = (score["return"] for score in summary["modes"].values())
    assert summary["retention"] == pytest.approx(sum(others) / len(others) / train)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes(ending, tmp_path, start):
    folder = tmp_path / "run"
    command = ["train", *toy(checkpoint_minutes=0.005), "--run-dir", folder]
    first = start(*command, "--frames", "1e6", "--shards", 2, "--json")
    trained_past(folder, 20)
    assert "in use" in run(*command).stderr
    if ending == signal.SIGINT:
        assert json.loads(first.finish(ending))["updates"] == checkpoint(folder)[0]["updates"]
    else:
        first.popen.kill()
        first.popen.wait()
    stopped, _ = checkpoint(folder)

    frames = stopped["frames"] // 100 * 100 + 1500
    result = run(*command, "--frames", frames)
    assert result.returncode == 0, result.stderr
    assert f"from update {stopped['updates']}" in result.stderr
    assert "lacks" not in result.stderr
    progress, tensors = checkpoint(folder)
    assert (progress["run"], progress["epoch"]) == (stopped["run"], 2)
    assert (progress["frames"], progress["lost_frames"]) == (frames, 0)
    assert tensors["adam/critic/steps"] == progress["updates"] == (frames - 500) // 2


def test_a_run_goes_on_without_its_replay_and_says_so(tmp_path):
    command = ["train", *toy(), "--run-dir", tmp_path]
    run_json(*command, "--frames", 600)
    shutil.rmtree(tmp_path / "replay")
    result = run(*command, "--frames", 800, "--json")
    assert "lacks 600 transitions" in result.stderr
    assert json.loads(result.stdout)["updates"] == 150


def test_a_time_budget_ends_the_run_and_a_small_replay_stays_small(tmp_path):
    summary = run_json("train", *toy(replay_capacity=100), "--minutes", 0.05, "--run-dir", tmp_path)
    assert 3 <= summary["wall_seconds"] < 10
    assert summary["frames"] > 600
    assert sum(f.stat().st_size for f in tmp_path.glob("replay/*/*")) < 200 * 5 * 16 * 16


def test_a_non_finite_loss_stops_the_run_and_keeps_the_checkpoint(tmp_path):
    wild = toy(temperature_learning_rate=1, target_entropy=0.69, log_std_max=-4.9)
    result = run("train", *wild, "--frames", "1e5", "--run-dir", tmp_path)
    assert result.returncode == 1
    assert "was not finite" in result.stderr
    assert all(abs(tensor).max() < 1e6 for tensor in checkpoint(tmp_path)[1].values())
    assert run("eval", tmp_path).returncode == 0
