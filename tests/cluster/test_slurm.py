"""deploy/slurm.sbatch and a sweep, on a real Slurm of one node."""

import json
import os
import re
import socket

import pytest

from program import DEGUV, ROOT, needs, toy, toy_file, wait_until

CONFIGURATION = """
ClusterName=test
SlurmctldHost={name}({address})
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
NodeName={name} NodeAddr={address} CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""


pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="Slurm needs root")


@pytest.fixture
def node(lab, tmp_path, monkeypatch):
    needs("sbatch", "slurmctld", "slurmd")
    node = lab.host("node")
    name = socket.gethostname().split(".")[0]
    (tmp_path / "slurm.conf").write_text(
        CONFIGURATION.format(name=name, address=node.address, folder=tmp_path)
    )
    monkeypatch.setenv("SLURM_CONF", str(tmp_path / "slurm.conf"))
    monkeypatch.setenv("DEGUV", str(DEGUV))
    for daemon in ("slurmctld", "slurmd"):
        node.start(daemon, "-D")
    wait_until(lambda: "idle" in node.run("sinfo").stdout, pause=0.5)
    return node


def test_a_sweep_is_an_array_of_the_runs_that_have_not_finished(node, tmp_path):
    out = tmp_path / "it's $(my) 100%a"
    command = (
        DEGUV,
        "sweep",
        toy_file(tmp_path, seed=[1, 2, 3], frames=600),
        "--out",
        out,
        "--no-estimate",
    )
    first = next(iter(json.loads(node.run(*command, "--dry-run", "--json").stdout)["runs"]))
    node.run(*command, "--only", first)
    result = node.run(*command, "--slurm", f"--sbatch=--wait --time=5 --chdir={tmp_path}")
    assert "submitted job 1" in result.stdout, result.stderr
    assert sorted(path.name for path in out.glob("logs/*.log")) == ["1_0.log", "1_1.log"]
    assert len(list(out.glob("*/summary.json"))) == 3
    assert not list(out.glob("*/replay"))


def test_a_job_saves_when_it_is_cancelled_and_the_next_finishes_the_run(node, tmp_path):
    folder, log = tmp_path / "run", tmp_path / "job.log"
    log.touch()

    def submit(frames):
        options = "--wait", "--ntasks=4", "--time=5", f"--output={log}", f"--chdir={tmp_path}"
        script = ROOT / "deploy/slurm.sbatch", folder, *toy(eval_every=500), "--frames", frames
        return node.start("sbatch", *options, *script)

    try:
        first = submit("1e9")
        wait_until(lambda: "validation at 1" in log.read_text(), 120)
    finally:
        node.run("scancel", "--batch", "--signal=TERM", "1")  # As Slurm does before the time limit.
    first.finish()
    saved = int(re.search(r"saved at (\d+) frames", log.read_text())[1])
    submit(saved + 1000).finish()
    assert json.loads((folder / "summary.json").read_text())["frames"] == saved + 1000
    assert "resuming" in log.read_text()
    assert log.read_text().count("the run has finished") == 2 + 2 + 1  # Shards, actors, evaluator.
