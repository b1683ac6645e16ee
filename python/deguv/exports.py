"""What an exported policy says of itself."""

import json
import os
from typing import Any

from deguv import _native


def read_card(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Its frame stack, control rate, camera, actions and run. Raises ValueError for a bad file."""
    card: dict[str, Any] = json.loads(_native.read_policy(os.fspath(path))[0])
    return card
