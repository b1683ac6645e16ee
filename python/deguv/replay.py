"""A run's replay, as NumPy arrays."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deguv import _native


@dataclass(frozen=True, eq=False)
class Episode:
    """T transitions between T + 1 observations."""

    colour: NDArray[np.uint8]  # [T + 1, H, W, 3]
    depth: NDArray[np.uint16]  # [T + 1, H, W], in millimetres; 0 is unknown.
    states: NDArray[np.float32]  # [T + 1, S]: past commands, then proprioception.
    actions: NDArray[np.float32]  # [T, A]
    rewards: NDArray[np.float32]  # [T]
    frames: int  # Control steps.
    terminal: bool  # False if a time limit ended it.
    success: bool | None
    policy_version: int  # Updates behind the weights that began it.


def read_replay(folder: str | os.PathLike[str]) -> Iterator[Episode]:
    """The episodes below a run's or a shard's folder: shard by shard, oldest first.

    The run may be in progress. Damaged records are passed over, with a warning.
    """
    paths = sorted(Path(folder).rglob("*.segment"))
    if not paths:
        raise FileNotFoundError(f"{os.fspath(folder)} holds no replay: it has no .segment file")
    return (episode for path in paths for episode in _episodes(path))


def _open(path: Path) -> _native.Segment | None:
    try:
        return _native.Segment(str(path))
    except FileNotFoundError:  # A running shard has evicted it.
        return None


def _episodes(path: Path) -> Iterator[Episode]:
    segment = _open(path)
    if segment is None:
        return
    if segment.damaged_bytes():
        warnings.warn(
            f"passed over {segment.damaged_bytes()} damaged bytes in {path}", stacklevel=2
        )
    others = (_open(other) for other in path.parent.glob("*.segment"))
    layouts = (other.layout() for other in others if other is not None)
    layout = segment.layout() or next(filter(None, layouts), None)
    if layout is None:
        raise ValueError(f"no file in {path.parent} has an intact header")
    for index in range(len(segment)):
        yield Episode(**segment.read(index, layout))
