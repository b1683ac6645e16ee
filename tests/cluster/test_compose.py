"""The Compose files' own commands, mounts and ports, with no container engine."""

import json
import math
import re
import time
import urllib.parse

from containers import Container, compose
from program import ROOT, needs, run_json, toy, wait_until

MAIN = "docker-compose.yml"


def test_as_it_stands_it_publishes_only_on_loopback_and_watches_every_service():
    services = compose(MAIN, "docker-compose.gpu.yml")["services"]
    assert {port["host_ip"] for s in services.values() for port in s.get("ports", [])} == {
        "127.0.0.1"
    }
    assert services["learner"]["deploy"]["resources"]["reservations"]["devices"]
    del services["certs"]
    assert all(service["healthcheck"] and service["restart"] for service in services.values())


def test_the_cluster_learns_with_other_machines_actors_and_fills_the_dashboard(lab, tmp_path):
    needs("wget")
    keys = toy(frames=12_000, eval_every=1000, final_episodes=40)[3::2]
    (tmp_path / "toy.yaml").write_text("\n".join(key.replace("=", ": ") for key in keys))
    services = compose(
        MAIN, DEGUV_TASK="toy/Point", DEGUV_CONFIG=tmp_path / "toy.yaml", DEGUV_PUBLISH="0.0.0.0"
    )["services"]
    worker = compose(
        "docker-compose.worker.yml",
        DEGUV_LEARNER="10.77.1.1:7000",
        DEGUV_CREDENTIALS=tmp_path / "volumes/credentials",
    )["services"]["actor"]
    del services["grafana"]
    Container(lab, "certs", services.pop("certs")).start().finish()
    local = [
        Container(lab, name, service)
        for name, service in services.items()
        for _ in range(service.get("deploy", {}).get("replicas", 1))
    ]
    remote = [Container(lab, "worker", worker, network=1) for _ in range(3)]
    names = [f"--name={each.name}={each.host.address}" for each in local]
    lab.gateway(*names, *(rule for each in local for rule in each.published()))
    assert remote[0].host.run("ip", "route", "get", local[0].host.address).returncode != 0

    began = time.time()
    by_name = {each.name: each for each in local}
    by_name["prometheus"].start()
    local.remove(by_name["prometheus"])
    for each in [*remote, *local]:
        each.start()
    for each in [*remote, *by_name.values()]:
        wait_until(each.healthy, pause=0.5)

    for each in [*remote, *local]:
        each.process.popen.wait(600)
        each.process.finish()
    summary = json.loads((tmp_path / "volumes/runs/first/summary.json").read_text())
    assert summary["modes"]["train"]["return"] > 16  # Blind, it would be about 9.
    assert all(
        int(each.process.says(r"(\d+) transitions were acknowledged")) > 0 for each in remote
    )

    def values(expression):
        span = {"query": expression, "start": began, "end": time.time(), "step": 2}
        url = "http://127.0.0.1:9090/api/v1/query_range?" + urllib.parse.urlencode(span)
        series = json.loads(lab.switch.fetch(url))["data"]["result"]
        return [float(v) for one in series for _, v in one["values"] if math.isfinite(float(v))]

    tools = compose(MAIN, COMPOSE_PROFILES="tools")["services"]
    exported = Container(lab, "export", tools["export"]).start().popen
    (tmp_path / "policy.onnx").write_bytes(exported.stdout.buffer.read())
    assert exported.wait(60) == 0
    assert run_json("eval", tmp_path / "policy.onnx")["modes"]["train"]["return"] > 16

    assert max(values("sum(up)")) == len(local)
    dashboard = json.loads((ROOT / "deploy/grafana/dashboards/deguv.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    assert [query for query in queries if not values(query)] == []
    rules = (ROOT / "deploy/prometheus/alerts.yml").read_text()
    assert [name for name in set(re.findall(r"deguv_\w+", rules)) if not values(name)] == []
    assert values("ALERTS{alertstate='firing'}") == []
