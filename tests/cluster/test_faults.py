"""Real processes on hosts of their own, over mutual TLS, with things going wrong."""

import os
import signal
import time
from random import Random

from cluster import RECOVERY_SECONDS, Cluster
from faults import FAULTS
from program import metric_in, wait_until

FOREVER = {"frames": "1e9", "update_ratio": 2, "random_transitions": 50}


def test_the_cluster_survives_every_fault_and_loses_nothing(lab, credentials):
    """Each fault once, or else DEGUV_FAULTS of them at random."""
    random = Random(int(os.environ.get("DEGUV_FAULT_SEED", 1)))
    count = int(os.environ.get("DEGUV_FAULTS", 0))
    cluster = Cluster(lab, credentials, **FOREVER)
    cluster.start()
    for fault in random.choices(FAULTS, k=count) or random.sample(FAULTS, len(FAULTS)):
        time.sleep(random.uniform(0, 0.5))
        print(fault.__name__, end=": ", flush=True)
        fault(cluster, random)
        ended = time.monotonic()
        cluster.recovers()
        print(f"seen learning after {time.monotonic() - ended:.1f} s", flush=True)
    print(cluster.audit(), "transitions are stored once each")


def test_training_goes_on_without_a_shard_and_says_what_it_lost(lab, credentials):
    cluster = Cluster(lab, credentials, **FOREVER)
    cluster.start()
    gone = cluster.shards[0]
    cluster.kill(gone)
    assert int(cluster.learner.process.says(r"lost the replay shard .* its (\d+) transitions")) > 0
    before = cluster.recovers(without=[gone])
    assert [shard["up"] for shard in before["shards"]] == [False, True]
    assert f"{gone.host.address}:7100 is down" in before["limit"]

    cluster.learner.process.finish(signal.SIGTERM)
    cluster.learner.start()
    assert cluster.recovers(without=[gone])["transitions"] > before["transitions"]

    for path in gone.disk.glob("*.segment"):
        path.unlink()
    gone.start()
    lacking = int(cluster.learner.process.says(r"lacks (\d+) transitions"))
    assert cluster.recovers()["lost_transitions"] == lacking > 0


def test_workers_outlive_neither_their_learner_nor_their_run(lab, credentials):
    cluster = Cluster(lab, credentials, shards=1, **FOREVER)
    impatient, patient = cluster.actors
    for worker in (impatient, cluster.evaluator):
        worker.arguments += ("--patience", 8)
    cluster.start()
    cluster.kill(cluster.learner)
    for worker in (impatient, cluster.evaluator):
        assert worker.process.popen.wait(20) == 1
        worker.process.says("gave up on the learner")

    cluster.kill(cluster.shards[0])
    cluster.learner.arguments = [*cluster.learner.arguments]
    cluster.learner.arguments[cluster.learner.arguments.index("--run-dir") + 1] /= "second"
    cluster.learner.start()
    assert patient.process.popen.wait(30) == 2
    patient.process.says("another run")
    cluster.shards[0].start()
    assert cluster.learner.process.popen.wait(30) == 2
    cluster.learner.process.says("holds the replay of another run")


def test_four_shards_and_one_actor_start_in_any_order_and_all_end_well(lab, credentials):
    cluster = Cluster(lab, credentials, shards=4, actors=1, frames=1500, eval_episodes="1e4")
    for role in Random(2).sample(cluster.roles, len(cluster.roles)):
        role.start()
        time.sleep(0.5)
    assert "1500 frames and 500 updates" in cluster.learner.process.finish()
    for role in cluster.roles:
        assert role.process.popen.wait(5) == 0, role.process.log.read_text()
    assert all(len(next(s.disk.glob("*.segment")).read_bytes()) > 50_000 for s in cluster.shards)


def test_large_weights_arrive_whole_after_transfers_are_cut(lab, credentials):
    large = {"image_size": 64, "projection_size": 2400, "random_transitions": "1e6"}
    cluster = Cluster(
        lab, credentials, shards=1, actors=0, **FOREVER | large | {"checkpoint_minutes": 99}
    )
    cluster.learner.host.shell('mount -o remount,size=2g "$1"', cluster.lab.folder / "learner-disk")
    gateway = lab.gateway(
        f"--publish=10.77.0.1:7000={cluster.address}", "--cut=reset", "--cut=silence"
    )
    cluster.address = "10.77.0.1:7000"
    actor = cluster.worker("actor")
    for role in (cluster.shards[0], cluster.learner):
        role.start()
    cluster.learner.process.says("listening")
    actor.start()
    gateway.says("reset\nsilence")
    actor.process.says("waiting for the learner")
    wait_until(lambda: (s := cluster.status()) and s["frames"] > 0, RECOVERY_SECONDS, pause=0.5)
    page = cluster.learner.host.fetch(cluster.learner.process.says(r"metrics: (\S+)"))
    assert metric_in(page, "learner_weights_sent_bytes_total") > (64 << 20) + 2 * 20e6
