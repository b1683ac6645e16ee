"""What the commands print, and how they refuse bad input."""

import json
import shutil

import pytest

from program import ALGORITHMS, assert_refused, run, run_json, settings, toy


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("trian", "did you mean 'train'?"),
        ("train --task lift", "did you mean 'robosuite/Lift'?"),
        ("train --algorithm degu", "did you mean 'deguv'?"),
        ("train --set learning_rat=1", "did you mean 'learning_rate'?"),
        ("train --set discount", "KEY=VALUE"),
        ("train --frames -5", "out of range"),
        ("train --actors 0", "from 1 to 1024"),
        ("train --actors 1024 --preset paper --set environments=256", "environments need about"),
        ("train --fast", "--fast"),
        ("train --config absent.yaml", "absent.yaml"),
        ("train --set overlay_folder=absent", "cannot read the folder absent"),
        (
            "train --minutes 1 --set replay_capacity=1e9 --set resident_transitions=1e9",
            "GiB for a replay of 1000000000",
        ),
        ("train --metrics 192.0.2.1:1", "--insecure"),
        ("replay --dir shard --listen 192.0.2.1:1", "--insecure"),
        ("learner", "--replay is required"),
        ("learner --replay 127.0.0.1:1 --advertise :1,:2", "one address for each"),
        ("learner --replay 127.0.0.1:1 --advertise 192.0.2.1:1", "--credentials"),
        ("learner --replay 127.0.0.1:1 --set lockstep=yes", "needs `deguv train`"),
        ("train --lockstep --set free_running=true", "exclude each other"),
        ("train --set resident_transitions=100", "at least 3000"),
        ("actor --credentials absent", "absent/tls.key"),
        ("actor --learner nowhere", "not an address"),
        ("eval absent", "not a run directory"),
        ("bench env --mode hart", "did you mean 'hard'?"),
    ],
)
def test_bad_usage_is_refused(arguments, words, tmp_path):
    assert_refused(tmp_path, arguments.split(), words)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("{", "not JSON"),
        ({"task": "robosuite/Lift"}, "some 'actions'"),
        ({"task": "robosuite/Lift", "actions": [["a"]]}, "lists of numbers"),
        ({"task": "robosuite/Lift", "actions": [[0] * 7, [0]]}, "action 1 has 1 numbers"),
        ({"task": "robosuite/Lift", "actions": [[0] * 7], "qpos": [0]}, "the task has 16"),
        (
            {"task": "robosuite/Lift", "actions": [[0] * 7], "placement": {"size": [1]}},
            "cube_half_size",
        ),
    ],
)
def test_bad_rollouts_are_refused(case, words, tmp_path):
    (tmp_path / "case.json").write_text(case if isinstance(case, str) else json.dumps(case))
    assert_refused(tmp_path, ["rollout", "case.json"], words)


def test_a_run_directory_is_never_overwritten(tmp_path):
    command = ["train", *toy(), "--frames", 600, "--run-dir", "run"]
    run_json(*command, cwd=tmp_path)
    assert_refused(tmp_path, [*command, "--seed", 2], "its seed is 1, not 2")
    assert_refused(tmp_path, ["eval", "run", "--modes", "hard"], "unknown mode")
    assert_refused(tmp_path, ["eval", "run", "--set", "image_size=8"], "eval cannot change")

    latest = tmp_path / "run/checkpoints/latest.safetensors"
    latest.write_bytes(latest.read_bytes()[:-1] + b"\x07")
    assert_refused(tmp_path, command, "is damaged")
    assert_refused(tmp_path, ["eval", "run"], "is damaged")
    latest.unlink()
    assert_refused(tmp_path, command, "no checkpoints/latest.safetensors")

    # The message's own advice works, as does the saved configuration.
    shutil.copy(latest.with_name("previous.safetensors"), latest)
    resumed = run_json("train", "--config", "run/config.yaml", "--run-dir", "run", cwd=tmp_path)
    assert (resumed["frames"], resumed["updates"]) == (600, 50)


def test_list_names_the_choices():
    listed = run_json("list")
    modes = {task["name"]: task["modes"] for task in listed["tasks"]}
    assert len(modes) == 14
    assert modes["robosuite/Lift"][:5] == ["train", "easy", "medium", "hard", "cam-easy"]
    assert listed["algorithms"] == ALGORITHMS
    assert listed["presets"] == ["quick", "fast", "paper", "authors"]


def test_doctor_passes_this_machine_and_refuses_what_would_not_fit():
    assert "an update against the CPU's" in run_json("doctor")["passed"]
    result = run(
        "doctor", "--preset", "paper", *settings(minutes=1, replay_capacity="1e9", lockstep=True)
    )
    assert result.returncode == 2
    assert "GiB for a replay" in result.stderr


def test_benchmarks_say_what_they_measured():
    stepping = run_json("bench", "env", "--seconds", 1)
    assert (stepping["image_size"], stepping["action_repeat"]) == (84, 2)
    assert 0 < stepping["frames_per_second"] <= stepping["frames"]
    updating = run_json("bench", "update", "--seconds", 1, *settings(batch_size=16))
    assert updating["batch_size"] == 16
    assert updating["seconds_per_update"] * updating["updates"] >= 1


def test_the_transport_benchmarks_move_real_data_and_leave_nothing(tmp_path):
    small = ["--preset", "quick", "--seconds", 1]
    assert run_json("bench", "actor", *small, cwd=tmp_path)["frames_per_second"] > 0
    replay = run_json("bench", "replay", *small, cwd=tmp_path)
    assert min(replay["insert_transitions_per_second"], replay["sample_transitions_per_second"]) > 0
    assert 100 < replay["bytes_per_transition"] < 5 * 32 * 32
    assert run_json("bench", "weights", *small, cwd=tmp_path)["bytes"] > 4 * 1568 * 64
    assert not list(tmp_path.iterdir())
