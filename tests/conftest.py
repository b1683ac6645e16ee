import subprocess

import pytest

from lab import AS_ROOT, Lab
from program import DEGUV, IN_CI, Process, briefly, needs, run_json


@pytest.fixture
def start(tmp_path):
    """Starts deguv in the background, and ends it with the test."""
    started = []

    def start_process(*arguments):
        started.append(Process(tmp_path / f"process-{len(started)}.log", [DEGUV, *arguments]))
        return started[-1]

    yield start_process
    for process in started:
        process.end()


@pytest.fixture
def lab(tmp_path):
    needs("ip", "nsenter", "unshare")
    if subprocess.run(["unshare", *AS_ROOT, "--net", "--mount", "true"], check=False).returncode:
        assert not IN_CI
        pytest.skip("this user may not make namespaces")
    made = Lab(tmp_path)
    yield made
    made.close()


@pytest.fixture
def credentials(tmp_path):
    assert run_json("certs", tmp_path / "credentials")["made"]
    return tmp_path / "credentials"


@pytest.fixture(scope="session")
def lift(tmp_path_factory):
    """A short run of Lift, with its policy.onnx. Tests must leave it as it is."""
    folder = tmp_path_factory.mktemp("lift")
    run_json("train", "--run-dir", folder, *briefly(frame_stack=2))
    run_json("export", folder)
    return folder
