"""Each role as a process of its own, on loopback."""

import json
import re
import signal
import urllib.request

from program import toy, wait_until

ANY_PORT = "127.0.0.1:0"


def metric(role, name):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    page = opener.open(role.says(r"metrics: (\S+)")).read().decode()
    value = re.search(rf"^deguv_{name}(?:{{.*}})? (\S+)$", page, re.MULTILINE)
    return float(value[1]) if value else 0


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

    summary = json.loads(
        start(*command, "--listen", address, "--frames", frames, "--json").finish()
    )
    held = [metric(shard, "replay_transitions") for shard in shards]
    assert min(held) > frames / 3
    # Episodes leased by the first learner may land beside those of the second.
    assert frames <= summary["frames"] <= sum(held) <= frames + 40
    for worker in [*actors, evaluator]:
        worker.finish()
    for shard in shards:
        shard.finish(signal.SIGTERM)
