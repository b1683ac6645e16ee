"""The folder that holds everything which set-up makes, and how steps run in it."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".deguv"
if " " in str(HOME):  # conda's compilers cannot run from such a path.
    HOME = Path.home() / ".cache/deguv" / f"{zlib.crc32(bytes(ROOT)):08x}"


class SetupError(Exception):
    """A failure whose message tells the user what to do."""


def say(message: str) -> None:
    print(f"run: {message}", file=sys.stderr, flush=True)


class Workspace:
    """Exclusive use of HOME for the length of a `with` block."""

    def __enter__(self) -> Workspace:
        HOME.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(HOME / "lock", os.O_CREAT | os.O_RDWR, 0o644)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("waiting for another ./run to finish setting up")
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        return self

    def __exit__(self, *exception: object) -> None:
        os.close(self._lock)

    def call(self, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> None:
        """Runs a step. It shares the lock, so that none is disturbed if it outlives us."""
        status = subprocess.call(
            [str(word) for word in command],
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=[self._lock],
        )
        if status != 0:
            raise SetupError(f"{Path(command[0]).name} failed (see above); run again to retry")

    def ensure(self, name: str, recipe: str, make: Callable[[Path], None]) -> Path:
        """Returns HOME/name, made afresh unless `make` last completed it with this recipe."""
        folder = HOME / name
        stamp = folder / ".complete"
        recipe = f"{folder}\n{recipe}"  # Environments and builds do not survive a move.
        if not (stamp.exists() and stamp.read_text() == recipe):
            if folder.exists():
                stamp.unlink(missing_ok=True)
                shutil.rmtree(folder)
            make(folder)
            stamp.write_text(recipe)
        return folder
