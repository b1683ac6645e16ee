"""Who may call, and what a bad message can do."""

import signal

import grpc
import pytest

import segments
from deguv_wire import call, connect, message, protocol_version
from program import needs, run, run_json, toy, wait_until

INVALID, REFUSED = grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.FAILED_PRECONDITION


def identity(trusting, holding=None):
    own = [(holding / name).read_bytes() for name in ("tls.key", "tls.crt")] if holding else []
    return grpc.ssl_channel_credentials((trusting / "ca.crt").read_bytes(), *own)


def failure(channel, name, raw=None, **fields):
    with pytest.raises(grpc.RpcError) as caught:
        reply = call(channel, name, raw, **fields)
        if name.endswith(("Read", "GetWeights")):
            list(reply)
    return caught.value.code()


def test_certs_keeps_what_is_there_and_names_what_is_wrong(credentials, tmp_path):
    key = credentials / "tls.key"
    assert key.stat().st_mode & 0o077 == 0
    before = key.read_bytes()
    assert not run_json("certs", credentials)["made"]
    assert key.read_bytes() == before
    run_json("certs", tmp_path / "other")
    for name, words in [
        ("tls.key", "not the key of"),
        ("tls.crt", "not a certificate from ca.crt"),
    ]:
        (credentials / name).write_bytes((tmp_path / "other" / name).read_bytes())
        for command in (["certs", credentials], ["actor", "--credentials", credentials]):
            result = run(*command)
            assert (result.returncode, words in result.stderr) == (2, True), result.stderr


def test_only_the_clusters_members_may_call(credentials, tmp_path, start):
    other = tmp_path / "other"
    run_json("certs", other)
    tls = "--listen=127.0.0.1:0", "--credentials", credentials
    shard = start("replay", "--dir", tmp_path / "shard", *tls).says(r"listening on (\S+)\n")
    learner = start("learner", *toy(), "--replay", shard, "--run-dir", tmp_path / "run", *tls).says(
        r"listening on (\S+)\n"
    )
    for address, method in [(shard, "Replay.Insert"), (learner, "Learner.GetStatus")]:
        call(connect(address, identity(credentials, credentials)), method)
        for stranger in (None, identity(credentials), identity(credentials, other)):
            assert failure(connect(address, stranger), method) == grpc.StatusCode.UNAVAILABLE
        assert run_json("health", address, "--credentials", credentials)["serving"]
        assert run("health", address).returncode == 1
    result = run("actor", "--learner", learner, "--credentials", other)
    assert (result.returncode, "another cluster's" in result.stderr) == (2, True), result.stderr


def test_metrics_off_loopback_need_the_credentials_too(lab, credentials, tmp_path):
    needs("curl")
    run_json("certs", tmp_path / "other")
    host = lab.host("actor")
    host.deguv("actor", "--metrics=0.0.0.0:9100", "--credentials", credentials).says("https://")

    def fetch(*options):
        place = "--resolve", f"deguv:9100:{host.address}", "https://deguv:9100/metrics"
        trust = "--noproxy", "*", "--cacert", credentials / "ca.crt"
        return lab.switch.run("curl", "--silent", *trust, *options, *place).stdout

    def holding(folder):
        return "--cert", folder / "tls.crt", "--key", folder / "tls.key"

    wait_until(lambda: "deguv_rpc_errors_total" in fetch(*holding(credentials)))
    assert fetch() == fetch(*holding(tmp_path / "other")) == ""
    assert not lab.switch.fetch(f"http://{host.address}:9100/metrics")


def test_bad_messages_get_an_error_and_harm_nothing(tmp_path, start):
    shard = start("replay", "--listen=127.0.0.1:0", "--dir", tmp_path / "shard")
    replay = shard.says(r"listening on (\S+)\n")
    place = "--listen=127.0.0.1:0", "--replay", replay, "--run-dir", tmp_path / "run"
    learner = start("learner", *toy(), "--frames=1e6", *place)
    address = learner.says(r"listening on (\S+)\n")
    actor = start("actor", "--learner", address)
    wait_until(lambda: run_json("status", "--learner", address)["updates"] > 0)
    to_learner, to_shard, me = connect(address), connect(replay), {"id": 1}
    this = call(to_learner, "Learner.Join", protocol_version=protocol_version(), worker=me).run
    sound = message("Chunk").FromString(next(call(to_shard, "Replay.Read", run=this)).chunk)
    sound.writer = 1

    def chunk(**changes):
        changed = message("Chunk").FromString(sound.SerializeToString())
        for name in changes:
            changed.ClearField(name)
        changed.MergeFrom(message("Chunk")(**changes))
        return changed

    # A Zstandard frame that declares a terabyte.
    bomb = b"\x28\xb5\x2f\xfd\xe0" + (1 << 40).to_bytes(8, "little") + b"\x03\x00\x10\x00"
    for changes in [
        {"rewards": [float("nan")] * 5},
        {"rewards": [1e30] * 5},
        {"actions": [2] * 10},
        {"actions": [0] * 9},
        {"states": [0]},
        {"frames": 1 << 31},
        {"sequence": 0},
        {"pictures": bomb},
        {"pictures": sound.pictures[:-1]},
        {"pictures": sound.pictures[:99] + bytes(9) + sound.pictures[108:]},
    ]:
        assert failure(to_shard, "Replay.Insert", chunks=[chunk(**changes)]) == INVALID, changes
    assert failure(to_shard, "Replay.Insert", chunks=[chunk(run=this ^ 1)]) == REFUSED
    assert failure(to_shard, "Replay.Bind", run=this) == REFUSED
    assert failure(to_shard, "Replay.Read", run=this, skip=float("nan")) == INVALID
    assert failure(to_learner, "Learner.Sync", run=this) == INVALID
    assert failure(to_learner, "Learner.Sync", run=this, worker=me, wanted=1 << 31) == INVALID
    assert failure(to_learner, "Learner.Sync", run=this, worker=me, playing=range(999)) == INVALID
    assert failure(to_learner, "Learner.GetWeights", run=this, purpose=9) == INVALID
    for score in ({"mode": "x"}, {"mode": "train", "mean_return": float("inf")}):
        assert failure(to_learner, "Learner.Report", run=this, modes=[score]) == INVALID
    for channel, method, limit in [
        (to_shard, "Replay.Insert", 256 << 20),
        (to_learner, "Learner.Sync", 64 << 10),
    ]:
        assert failure(channel, method, b"\xff" * 99) != grpc.StatusCode.OK
        assert failure(channel, method, bytes(limit + 1)) == grpc.StatusCode.RESOURCE_EXHAUSTED

    updates = run_json("status", "--learner", address)["updates"]
    wait_until(lambda: run_json("status", "--learner", address)["updates"] > updates)
    for role in (actor, learner, shard):
        role.finish(signal.SIGTERM)
    assert len({stored.writer for stored in segments.stored(tmp_path / "shard")}) == 1
