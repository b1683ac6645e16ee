"""Things that go wrong. Each function causes one, checks that it is reported, and ends it.

A killed role is started again, as its supervisor would do. Nothing else is helped.
"""

import contextlib
import json
import signal
import time

import segments
from deguv_wire import protocol_version
from program import wait_until

SAYS_SECONDS = 25  # For a wait to be noticed and logged.


@contextlib.contextmanager
def reported(role, words):
    """By the end of the block, or soon after, the role logs the words."""
    process, start = role.process, len(role.process.log.read_text())
    yield
    process.says(words, SAYS_SECONDS, start)


def kill(cluster, random, role, damage=lambda: None):
    cluster.kill(role)
    damage()
    time.sleep(random.uniform(0, 1))
    role.start()
    if role in cluster.actors:
        role.process.says("worker")


def kill_learner(cluster, random):
    with reported(cluster.actors[0], "waiting for the learner"):
        kill(cluster, random, cluster.learner)


def kill_shard(cluster, random):
    with reported(cluster.learner, "lost the replay shard"):
        kill(cluster, random, random.choice(cluster.shards))


def kill_actor(cluster, random):
    kill(cluster, random, random.choice(cluster.actors))


def kill_evaluator(cluster, random):
    kill(cluster, random, cluster.evaluator)


def kill_everything(cluster, random):
    for role in cluster.roles:
        cluster.kill(role)
    for role in random.sample(cluster.roles, len(cluster.roles)):
        role.start()


def kill_during_a_checkpoint(cluster, random):
    process, folder = cluster.learner.process.popen, cluster.learner.disk / "checkpoints"

    def unfinished():
        return any(path.name.startswith("next") for path in folder.iterdir())

    def caught():
        if not unfinished():
            return False
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.02)
        return unfinished() or process.send_signal(signal.SIGCONT)

    wait_until(caught, 120, pause=0.0002)
    kill(cluster, random, cluster.learner)


@contextlib.contextmanager
def frozen(role):
    role.process.popen.send_signal(signal.SIGSTOP)
    yield
    role.process.popen.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def cut_off(role):
    role.host.plug(False)
    yield
    role.host.plug(True)


def freeze_actor(cluster, random):
    actor = random.choice(cluster.actors)
    with frozen(actor):
        cluster.recovers(without=[actor])


def freeze_shard(cluster, random):
    shard = random.choice(cluster.shards)
    with frozen(shard), reported(cluster.learner, "lost the replay shard"):
        cluster.recovers(without=[shard])


def partition(cluster, random):
    role = random.choice([cluster.learner, cluster.shards[0], cluster.actors[0]])
    witness = cluster.learner if role in cluster.shards else cluster.actors[0]
    with cut_off(role), reported(witness, "waiting for the"):
        pass


def stutter(cluster, random):
    """Too brief to be noticed, or only just long enough."""
    with random.choice([frozen, cut_off])(random.choice(cluster.roles)):
        time.sleep(random.uniform(0, 8) ** 2 / 8)


@contextlib.contextmanager
def filled(role):
    with (role.disk / "filler").open("wb", buffering=0) as filler:

        def fill():
            with contextlib.suppress(OSError):
                while True:
                    filler.write(bytes(1 << 20))

        fill()
        start = len(role.process.log.read_text())
        # A checkpoint that was under way may free some room.
        wait_until(lambda: fill() or "No space left" in role.process.log.read_text()[start:])
        yield
    (role.disk / "filler").unlink()


def fill_a_shards_disk(cluster, random):
    shard = random.choice(cluster.shards)
    with filled(shard):
        wait_until(lambda: "cannot store" in cluster.status()["limit"], pause=0.5)


def fill_the_learners_disk(cluster, random):
    with filled(cluster.learner):
        cluster.recovers()


def damage_a_shard(cluster, random, change):
    shard = random.choice(cluster.shards)

    def damage():
        path = max(shard.disk.glob("*.segment"))
        data = bytearray(path.read_bytes())
        change(data, list(segments.spans(data)))
        path.write_bytes(data)

    kill(cluster, random, shard, damage)
    shard.process.says("torn or damaged bytes")


def tear_a_chunk(cluster, random):
    """As if the power had failed while it was being written."""

    def change(data, spans):
        start, end = spans[-1]
        data.extend(data[start : random.randrange(start + 1, end)])

    damage_a_shard(cluster, random, change)


def corrupt_a_chunk(cluster, random):
    def change(data, spans):
        start, end = random.choice([spans[0], spans[-1], *random.choices(spans, k=3)])
        if start > 0 and (chunk := segments.read(data[start:end])):
            cluster.destroyed.add(chunk)
        data[random.randrange(start, end)] ^= random.randrange(1, 256)

    damage_a_shard(cluster, random, change)


def corrupt_the_checkpoint(cluster, random):
    latest = cluster.learner.disk / "checkpoints/latest.safetensors"

    def damage():
        data = bytearray(latest.read_bytes())
        place = random.randrange(len(data))
        data[place] ^= 1
        latest.with_name("bad").write_bytes(random.choice([data, data[:place]]))
        latest.with_name("bad").replace(latest)

    # Not between the two steps in which a save replaces the spare.
    spare, process = latest.with_name("previous.safetensors"), cluster.learner.process.popen
    while process.send_signal(signal.SIGSTOP) or time.sleep(0.05) or not spare.exists():
        process.send_signal(signal.SIGCONT)
        time.sleep(0.05)
    kill(cluster, random, cluster.learner, damage)
    cluster.learner.process.says("going back to the one before")


def call_as_a_stranger(cluster, random):
    """With the credentials, but from another run or version. It finds the calls by reflection."""
    shard = f"{random.choice(cluster.shards).host.address}:7100"
    other, newer = random.randrange(1, 1 << 50), protocol_version() + 1
    keys = cluster.credentials
    tls = f"-cacert={keys}/ca.crt", f"-cert={keys}/tls.crt", f"-key={keys}/tls.key"
    for address, method, request, words in [
        (cluster.address, "Learner/Join", {"protocol_version": newer}, f"not {newer}"),
        (cluster.address, "Learner/Sync", {"run": other, "wanted": 4}, "another run"),
        (shard, "Replay/Insert", {"chunks": [{"run": other}]}, "another run"),
        (shard, "Replay/Finish", {"run": other}, "another run"),
    ]:
        call = "-d", json.dumps(request), address, f"deguv.proto.{method}"
        result = cluster.lab.switch.run("grpcurl", *tls, "-servername=deguv", *call)
        assert "FailedPrecondition" in result.stderr
        assert words in result.stderr


FAULTS = [
    kill_learner,
    kill_shard,
    kill_actor,
    kill_evaluator,
    kill_everything,
    kill_during_a_checkpoint,
    freeze_actor,
    freeze_shard,
    partition,
    stutter,
    fill_a_shards_disk,
    fill_the_learners_disk,
    tear_a_chunk,
    corrupt_a_chunk,
    corrupt_the_checkpoint,
    call_as_a_stranger,
]
