import pytest

from lab import Lab
from program import run_json


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path)
    yield made
    made.close()


@pytest.fixture
def credentials(tmp_path):
    assert run_json("certs", tmp_path / "credentials")["made"]
    return tmp_path / "credentials"
