import subprocess

import pytest

from lab import AS_ROOT, Lab
from program import IN_CI, needs, run_json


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
