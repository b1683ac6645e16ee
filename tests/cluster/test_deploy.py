"""The Helm chart, the alerts and the scripts, by their own tools."""

import base64
import subprocess

import yaml

from program import ROOT, needs, run, run_json

CHART = ROOT / "deploy/helm"


def passes(*command):
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def render(*options):
    return list(filter(None, yaml.safe_load_all(passes("helm", "template", "x", CHART, *options))))


def test_the_alerts_fire_when_they_should():
    needs("promtool")
    passes("promtool", "test", "rules", "tests/cluster/alerts_test.yml")


def test_the_scripts_pass_shellcheck():
    passes(
        "shellcheck",
        "run",
        ".ci/run",
        "deploy/slurm.sbatch",
        "deploy/stage",
        *ROOT.glob("deploy/bundle/*"),
    )


def test_the_chart_lints_and_fits_the_schemas(tmp_path):
    passes("helm", "lint", "--strict", CHART)
    for options in ([], ["--set=learner.dataClaim=d,storageClass=s,credentialsSecret=c,run=7"]):
        (tmp_path / "all.yaml").write_text(yaml.safe_dump_all(render(*options)))
        assert "WARN" not in passes("kubernetes-validate", "--strict", tmp_path / "all.yaml")


def test_the_charts_credentials_configuration_and_commands_suit_the_program(tmp_path):
    objects = render(
        "--api-versions=monitoring.coreos.com/v1", "--set=shard.replicas=3,config.frames=2000000"
    )
    named = {(each["kind"], each["metadata"]["name"]): each for each in objects}
    for name, data in named["Secret", "x-credentials"]["data"].items():
        (tmp_path / name).write_bytes(base64.b64decode(data))
    assert not run_json("certs", tmp_path)["made"]
    (tmp_path / "config.yaml").write_text(named["ConfigMap", "x-learner"]["data"]["config.yaml"])
    assert (
        run_json("list", "--keys", "--config", tmp_path / "config.yaml")["keys"]["frames"]["value"]
        == 2e6
    )

    watched = named["ServiceMonitor", "x-metrics"]["spec"]["selector"]["matchLabels"]
    pods = {
        name: each["spec"]["template"]
        for (_, name), each in named.items()
        if "template" in each.get("spec", {})
    }
    assert set(pods) == {"x-learner", "x-shard", "x-actor", "x-evaluator"}
    for name, pod in pods.items():
        service = named["Service", name]
        assert service["spec"]["selector"] == pod["metadata"]["labels"]
        assert watched.items() <= service["metadata"]["labels"].items()
        # It accepts every option, and gets as far as the mount that is not here.
        result = run(*pod["spec"]["containers"][0]["args"])
        assert "cannot open /deguv/credentials/tls.key" in result.stderr
    assert (
        "x-shard-2.x-shard.default.svc:7100"
        in pods["x-learner"]["spec"]["containers"][0]["args"][2]
    )
