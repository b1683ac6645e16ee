"""Reading and changing what a program or a library loads."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path


def tool(environment: Path, name: str) -> Path:
    return environment / f"bin/x86_64-conda-linux-gnu-{name}"


def needed(binary: Path, environment: Path) -> list[str]:
    listing = subprocess.check_output([tool(environment, "readelf"), "-d", binary], text=True)
    return re.findall(r"\(NEEDED\).*\[(.+)\]", listing)


def needed_libraries(binary: Path, environment: Path, but: str = "$^") -> set[Path]:
    """Those of the environment that it loads, directly or not, leaving out a pattern of names."""
    found: set[Path] = set()
    waiting = [binary]
    while waiting:
        for name in needed(waiting.pop(), environment):
            library = environment / "lib" / name
            if library.exists() and library not in found and not re.match(but, name):
                found.add(library)
                waiting.append(library)
    return found


def exported(binary: Path, environment: Path, kinds: str) -> set[str]:
    """Its symbols of the kinds that `nm` gives these letters."""
    listing = subprocess.check_output([tool(environment, "nm"), "-DP", binary], text=True)
    return set(re.findall(rf"^([^@ ]+)\S* [{kinds}] ", listing, re.MULTILINE))


def patch(binary: Path, environment: Path, *options: str) -> None:
    subprocess.run([environment / "bin/patchelf", *options, binary], check=True)
