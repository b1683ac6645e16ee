"""Timing for the peers, as cli/bench/stopwatch.h does it for deguv."""

import time
from collections.abc import Callable


def rate(
    work: Callable[[], int], seconds: int, warm_up: Callable[[], object] | None = None
) -> float:
    """Things per second, where `work` returns how many it did. Its first call does not count."""
    (warm_up or work)()
    start, count = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        count += work()
    return count / (time.perf_counter() - start)
