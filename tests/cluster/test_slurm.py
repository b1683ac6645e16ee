"""deploy/slurm.sbatch on a real Slurm of one node."""

import json
import os
import re
import socket

import pytest

from program import DEGUV, ROOT, needs, toy, wait_until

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


@pytest.mark.skipif(os.geteuid() != 0, reason="Slurm needs root")
def test_a_job_saves_when_it_is_cancelled_and_the_next_finishes_the_run(lab, tmp_path, monkeypatch):
    needs("sbatch", "slurmctld", "slurmd")
    node, folder = lab.host("node"), tmp_path / "run"
    name = socket.gethostname().split(".")[0]
    (tmp_path / "slurm.conf").write_text(
        CONFIGURATION.format(name=name, address=node.address, folder=tmp_path)
    )
    monkeypatch.setenv("SLURM_CONF", str(tmp_path / "slurm.conf"))
    monkeypatch.setenv("DEGUV", str(DEGUV))
    for daemon in ("slurmctld", "slurmd"):
        node.start(daemon, "-D")
    wait_until(lambda: "idle" in node.run("sinfo").stdout, pause=0.5)
    log = tmp_path / "job.log"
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
