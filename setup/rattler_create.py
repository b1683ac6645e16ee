"""Usage: rattler_create.py PREFIX SPEC... Creates a conda-forge environment with py-rattler."""

from __future__ import annotations

import asyncio
import re
import sys

import rattler


async def create(prefix: str, specs: list[str]) -> None:
    machine = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
    # Rattler spells conda's name=version=build as name version.* build.
    wanted = [re.sub(r"=(.*)=", r" \1.* ", spec) for spec in specs]
    records = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
