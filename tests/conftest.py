import pytest

from program import DEGUV, Process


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
