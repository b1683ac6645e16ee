"""A cluster on the tiny task, with a host for each role, and an audit of what it stored."""

import json
import signal
from collections import Counter

import segments
from program import DEGUV, metric_in, toy, wait_until

RECOVERY_SECONDS = 30


class Role:
    def __init__(self, host, *arguments):
        self.host, self.arguments = host, arguments
        self.disk = None  # As seen from outside.
        self.process = None

    def start(self, *further):
        self.process = self.host.deguv(*self.arguments, *further)


class Cluster:
    def __init__(self, lab, credentials, shards=2, actors=2, **values):
        self.lab, self.credentials = lab, credentials
        self.shards = [
            self._with_disk(f"shard{i}", "replay", "--listen=0.0.0.0:7100", "--dir")
            for i in range(shards)
        ]
        replay = ",".join(f"{shard.host.address}:7100" for shard in self.shards)
        keys = {"checkpoint_minutes": 0.01, "credit_window": 40, "eval_every": 200} | values
        self.learner = self._with_disk(
            "learner",
            "learner",
            *toy(**keys),
            "--listen=0.0.0.0:7000",
            "--replay",
            replay,
            "--run-dir",
        )
        self.address = f"{self.learner.host.address}:7000"
        self.actors = [self.worker("actor") for _ in range(actors)]
        self.evaluator = self.worker("evaluator")
        self.acknowledged = Counter()  # By writer, as far as it was seen before each one's end.
        self.destroyed = set()  # By the test itself.

    def _with_disk(self, name, *arguments):
        host = self.lab.host(name)
        inside, outside = host.disk(256)
        role = Role(host, *arguments, inside, "--credentials", self.credentials)
        role.disk = outside
        return role

    def worker(self, role):
        options = "--learner", self.address, "--credentials", self.credentials, "--json"
        return Role(self.lab.host(role), role, *options)

    @property
    def roles(self):
        return [*self.shards, self.learner, *self.actors, self.evaluator]

    def start(self):
        for role in self.roles:
            role.start()
        self.recovers(60)

    def status(self):
        options = "--learner", self.address, "--credentials", self.credentials, "--json"
        result = self.lab.switch.run(DEGUV, "status", *options)
        print(result.stderr, end="")
        return json.loads(result.stdout) if result.returncode == 0 else None

    def recovers(self, seconds=RECOVERY_SECONDS, without=()):
        """Waits until every role is back, every shard grows and the learner updates."""
        wanted = [i for i, shard in enumerate(self.shards) if shard not in without]
        actors = sum(actor not in without for actor in self.actors)
        first = {}

        def learning():
            now = self.status()
            if not now or now["phase"] != "training" or now["actors"] < actors:
                return None
            if any(now["shards"][i]["problem"] for i in wanted):
                return None
            if not first:
                first.update(now)
            grew = [
                now["shards"][i]["transitions"] > first["shards"][i]["transitions"] for i in wanted
            ]
            return all(grew) and now["updates"] > first["updates"] and now

        status = wait_until(learning, seconds, pause=0.5)
        for role in self.roles:
            assert role in without or role.process.popen.poll() is None, (
                role.process.log.read_text()
            )
        return status

    def kill(self, role):
        if role in self.actors:
            page = role.host.fetch(role.process.says(r"metrics: (\S+)\n"))
            self._note(role, metric_in(page, "actor_acknowledged_transitions_total"))
        role.process.end()

    def _note(self, actor, transitions):
        self.acknowledged[int(actor.process.says(r"worker (\d+) "))] = transitions

    def audit(self):
        """Stops the actors, and checks that what was acknowledged is stored and counted once."""
        for actor in self.actors:
            result = json.loads(actor.process.finish(signal.SIGTERM))
            self._note(actor, result["acknowledged_transitions"])
        chunks = [chunk for shard in self.shards for chunk in segments.stored(shard.disk)]
        assert len({(chunk.writer, chunk.sequence) for chunk in chunks}) == len(chunks)
        assert len({chunk.lease for chunk in chunks}) == len(chunks)
        by_writer = Counter()
        for chunk in {*chunks, *self.destroyed}:
            by_writer[chunk.writer] += chunk.transitions
        assert self.acknowledged.total() > 0
        assert not self.acknowledged - by_writer

        intact = sum(chunk.transitions for chunk in chunks)
        status = wait_until(lambda: (s := self.status())["transitions"] >= intact and s, pause=0.5)
        destroyed = sum(chunk.transitions for chunk in self.destroyed)
        assert status["transitions"] <= intact + destroyed
        assert status["lost_transitions"] <= destroyed
        return intact
