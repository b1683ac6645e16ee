"""Chooses between the CPU and the CUDA build."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from workspace import HOME, SetupError, say

MIN_DRIVER = 580  # The first that runs CUDA 13.
MIN_CAPABILITY = 7.5  # The oldest card that CUDA 13 compiles for.
WSL_TOOLS = "/usr/lib/wsl/lib"


def choose(report: str) -> tuple[str, str]:
    """The build and the reason, from nvidia-smi's lines of name, driver and capability."""
    card = re.search(r"^(.+), (\d+)[\d.]*, (\d+\.\d+)\s*$", report, re.MULTILINE)
    if card is None:
        return "cpu", "no working NVIDIA driver and card were found"
    name, driver, capability = card[1], int(card[2]), float(card[3])
    if driver < MIN_DRIVER:
        return "cpu", f"the NVIDIA driver is {driver}, and CUDA 13 needs {MIN_DRIVER} or newer"
    if capability < MIN_CAPABILITY:
        return "cpu", f"{name} has compute capability {capability}, below {MIN_CAPABILITY}"
    return "cuda", f"found {name} with driver {driver}"


def _report() -> str:
    tool = shutil.which("nvidia-smi") or shutil.which("nvidia-smi", path=WSL_TOOLS)
    if tool is None:
        return ""
    query = [tool, "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader"]
    return subprocess.run(query, capture_output=True, text=True, check=False).stdout


def choose_build() -> str:
    forced = os.environ.get("DEGUV_BUILD", "").lower()
    if forced:
        if forced not in ("cpu", "cuda"):
            raise SetupError(f"DEGUV_BUILD is '{forced}'; it must be cpu or cuda")
        return forced
    # nvidia-smi can take seconds on a healthy card, so that answer stands until the next boot.
    memo = HOME / "choice"
    boot = Path("/proc/sys/kernel/random/boot_id").read_text()
    before = memo.read_text() if memo.exists() else ""
    if before.startswith(f"{boot}cuda"):
        return "cuda"
    build, reason = choose(_report())
    if before != f"{boot}{build}: {reason}":
        say(f"using the {build.upper()} build: {reason}")
        memo.write_text(f"{boot}{build}: {reason}")
    return build
