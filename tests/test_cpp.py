"""Runs each GoogleTest suite as one test."""

import re
import subprocess

import pytest

from program import BUILD


def suites():
    for program in ("core_tests", "race_tests", "tensor_tests"):
        listing = subprocess.check_output([BUILD / program, "--gtest_list_tests"], text=True)
        for suite in re.findall(r"^([\w/]+)\.(?:\s|$)", listing, re.MULTILINE):
            yield program, suite


@pytest.mark.parametrize(("program", "suite"), list(suites()))
def test_suite(program, suite):
    command = [BUILD / program, f"--gtest_filter={suite}.*"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
