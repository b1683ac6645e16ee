"""Many actors on one machine. bench/scale.py has the timings."""

import re
import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crowd import crowd
from program import metric, run_json, toy, wait_until


@pytest.fixture
def serve(tmp_path, start):
    """Starts shards and a learner. Returns them, and a function that gives the run's status."""

    def start_servers(shards, **values):
        listen = "--listen=127.0.0.1:0"
        roles = [start("replay", listen, "--dir", tmp_path / str(i)) for i in range(shards)]
        replay = ",".join(role.says(r"listening on (\S+)\n") for role in roles)
        place = "--replay", replay, "--run-dir", tmp_path / "run", "--frames=1e9"
        learner = start("learner", listen, *toy(**values), *place)
        learner.address = learner.says(r"listening on (\S+)\n")
        return learner, roles, lambda: run_json("status", "--learner", learner.address)

    return start_servers


def test_64_actors_and_4_shards_keep_the_update_ratio(serve, start):
    learner, _, status = serve(4, credit_window=60)
    actors = [start("actor", "--learner", learner.address) for _ in range(64)]
    first = wait_until(lambda: (s := status())["actors"] == 64 and s["updates"] and s, 240, 1)
    last = wait_until(lambda: (s := status())["frames"] > first["frames"] + 4000 and s, 240, 1)
    ratio = (last["updates"] - first["updates"]) / (last["transitions"] - first["transitions"])
    assert ratio == pytest.approx(0.5, rel=0.05)
    assert last["actors"] == 64
    assert min(shard["transitions"] for shard in last["shards"]) > last["transitions"] / 8
    assert sum(metric(actor, "actor_frames_total") > 0 for actor in actors) > 32


def test_a_thousand_connections_take_few_threads_and_little_memory(serve):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    learner, shards, status = serve(1)

    def usage():
        pages = [Path(f"/proc/{role.popen.pid}/status").read_text() for role in (learner, *shards)]
        return [
            [int(re.search(rf"{key}:\s+(\d+)", p)[1]) for p in pages]
            for key in ("Threads", "VmHWM")
        ]

    _, before = usage()
    most_threads = most_actors = 0
    with ThreadPoolExecutor() as pool:
        calls = pool.submit(crowd, learner.address, 1000, 10)
        while not calls.done():
            most_threads = max(most_threads, *usage()[0])
            most_actors = max(most_actors, status()["actors"])
    assert calls.result()["Learner.GetWeights"] == most_actors == 1000
    assert most_threads < 120
    assert all(peak - start < 400 << 10 for peak, start in zip(usage()[1], before, strict=True))


def test_free_actors_outrun_the_ratio_and_a_small_memory_rotates(serve, start):
    learner, _, status = serve(2, free_running=True, update_ratio=50, resident_transitions=2000)
    start("actor", "--learner", learner.address)
    now = wait_until(lambda: (s := status())["updates"] > 300 and s, pause=0.5)
    assert now["transitions"] > 500 + 300 + 5 * now["updates"] / 50
    assert "learner limits" in now["limit"]
    wait_until(lambda: status()["transitions"] > 4000, pause=0.5)
    assert 1990 < metric(learner, "learner_resident_transitions") <= 2000
    # A batch of 32 for every 16 that are loaded.
    wait_until(lambda: 0 < metric(learner, "learner_sample_reuse") < 4, pause=0.5)


def test_a_slow_actor_skips_versions_and_the_lag_stays_bounded(serve, start):
    learner, _, status = serve(1)
    slow, _ = (start("actor", "--learner", learner.address) for _ in range(2))
    wait_until(lambda: metric(slow, "actor_policy_updates") > 0)
    first, lags = status(), []
    while (now := status())["updates"] < first["updates"] + 2500:
        slow.popen.send_signal(signal.SIGSTOP)
        time.sleep(0.5)
        slow.popen.send_signal(signal.SIGCONT)
        lags.append(now["policy_lag"])
    assert max(lags) < 500  # The credit window alone accounts for 150.
    wait_until(lambda: metric(slow, "actor_policy_updates") > now["updates"] - 100)
