"""What is installed works with the checkout hidden from it."""

import json
import shutil
import subprocess
import sys

import pytest

from environments import create_environment
from program import BUILD, ROOT, briefly
from workspace import HOME, Workspace

pytestmark = pytest.mark.skipif(BUILD.name != "build-cpu", reason="packs the CPU build")


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def elsewhere(lab, tmp_path):
    host = lab.host("elsewhere")
    for folder in (HOME, ROOT):
        host.shell('mount -t tmpfs nothing "$1"', folder)

    def run_there(*command):
        result = host.run("env", "-i", "--chdir", tmp_path, *command)
        assert result.returncode == 0, result.stderr
        return result.stdout

    yield run_there
    shutil.rmtree(tmp_path / "prefix", ignore_errors=True)


def assert_works(program, elsewhere):
    assert (
        json.loads(elsewhere(program, "train", "--run-dir=run", "--json", *briefly()))["frames"]
        == 300
    )
    assert "agrees with the learner" in elsewhere(program, "export", "run")
    passed = json.loads(elsewhere(program, "doctor", "--json"))["passed"]
    assert ("DDS" in passed) == (BUILD / "libdeguv_dds.so").exists()


def test_an_installation_trains_and_exports(elsewhere, tmp_path):
    call(ROOT / "run", "install", "--prefix", tmp_path / "prefix")
    assert_works(tmp_path / "prefix/bin/deguv", elsewhere)


def test_the_conda_package_trains_and_exports(elsewhere, tmp_path):
    call(ROOT / "run", "package", "--out", tmp_path / "channel")
    with Workspace() as workspace:
        create_environment(
            workspace, tmp_path / "prefix", [f"{(tmp_path / 'channel').as_uri()}::deguv"]
        )
    assert_works(tmp_path / "prefix/bin/deguv", elsewhere)


def test_the_wheel_plays_in_a_clean_python(elsewhere, tmp_path):
    call(ROOT / "run", "wheel", "--out", tmp_path, "--python={}.{}".format(*sys.version_info))
    with Workspace() as workspace:
        create_environment(workspace, tmp_path / "prefix", ["python=3.13", "pip"])
    python = tmp_path / "prefix/bin/python"
    call(python, "-I", "-m", "pip", "install", "onnxruntime", *tmp_path.glob("*.whl"))
    for modules in ("deguv, onnxruntime", "onnxruntime, deguv"):  # Each has its own libstdc++.
        assert elsewhere(python, "-c", f"import {modules}; print(deguv.__name__)") == "deguv\n"
    script = "import deguv; print([deguv.make(t).reset()[0]['depth'].any() for t in deguv.tasks()])"
    printed = elsewhere(python, "-c", script)
    assert (printed.count("True") > 10, printed.count("False")) == (True, 0)
