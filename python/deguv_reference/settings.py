"""deguv's configuration keys, as attributes."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace


def load_settings(program: Path, arguments: list[str]) -> SimpleNamespace:
    """Asks the program what the arguments resolve to, so that presets are defined once."""
    listed = subprocess.check_output([program, "list", "--keys", "--json", *arguments])
    return SimpleNamespace(**{key: row["value"] for key, row in json.loads(listed)["keys"].items()})
