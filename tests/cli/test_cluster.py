"""Each role as a process of its own, on loopback."""

import json
import signal

from program import metric, run_json, toy, wait_until
from segments import stored

ANY_PORT = "127.0.0.1:0"


def test_roles_train_together_through_a_learners_restart(tmp_path, start):
    folders = [tmp_path / "run/replay" / name for name in "ab"]
    shards = [start("replay", "--listen", ANY_PORT, "--dir", folder) for folder in folders]
    addresses = ",".join(shard.says(r"listening on (\S+)") for shard in shards)
    command = [
        "learner",
        *toy(eval_every=300),
        "--replay",
        addresses,
        "--run-dir",
        tmp_path / "run",
    ]
    learner = start(*command, "--listen", ANY_PORT, "--frames", "1e6", "--json")
    address = learner.says(r"listening on (\S+)")
    actors = [start("actor", "--learner", address) for _ in range(2)]
    evaluator = start("evaluator", "--learner", address)

    wait_until(lambda: metric(learner, "learner_updates") > 100)
    wait_until(lambda: metric(evaluator, "evaluator_episodes_total") > 0)
    wait_until(lambda: all(metric(actor, "actor_policy_updates") > 0 for actor in actors))
    frames = json.loads(learner.finish(signal.SIGTERM))["frames"] // 100 * 100 + 2000
    actors[0].says("waiting for the learner")

    resumed = start(*command, "--listen", address, "--frames", frames, "--json")
    summary = json.loads(resumed.finish())
    held = [sum(chunk.transitions for chunk in stored(folder)) for folder in folders]
    assert min(held) > frames / 3
    # Episodes leased by the first learner may land beside those of the second.
    assert frames <= summary["frames"] <= sum(held) <= frames + 40
    for role in [*actors, evaluator, *shards]:
        role.finish()


def test_roles_that_stay_rest_after_the_run_and_work_again_when_it_goes_on(tmp_path, start):
    def shard(name):
        role = start("replay", "--stay", "--listen", ANY_PORT, "--dir", tmp_path / name)
        return role.says(r"listening on (\S+)\n")

    command = "learner", "--stay", *toy(), "--run-dir", tmp_path / "run"
    first = shard("a")
    learner = start(*command, "--replay", first, "--listen", ANY_PORT, "--frames", 600)
    address = learner.says(r"listening on (\S+)\n")
    actor = start("actor", "--stay", "--learner", address)
    learner.says("staying up")
    assert run_json("status", "--learner", address)["phase"] == "finished"
    assert "600 frames" in learner.finish(signal.SIGTERM)

    # It also follows a learner that comes back with another shard.
    for shards in (first, f"{first},{shard('b')}"):
        learner = start(*command, "--replay", shards, "--listen", address, "--frames", "1e6")
        learner.says("listening")
        wait_until(lambda: run_json("status", "--learner", address)["frames_per_second"] > 0)
        learner.finish(signal.SIGTERM)
    assert list(stored(tmp_path / "b"))
    actor.finish(signal.SIGTERM)


def test_a_learner_with_no_shard_says_so_and_gives_up(tmp_path, start):
    place = "--listen", ANY_PORT, "--run-dir", tmp_path / "run", "--patience", 3
    learner = start("learner", *toy(), "--replay", "127.0.0.1:0", *place)
    status = run_json("status", "--learner", learner.says(r"listening on (\S+)\n"))
    assert "no shard can store" in status["limit"]
    assert learner.popen.wait(30) == 1
