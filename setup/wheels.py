"""What `./run wheel` does: packs the Python package with its libraries and the scenes."""

from __future__ import annotations

import base64
import hashlib
import shutil
import tempfile
import zipfile
from pathlib import Path

from assets import copy_assets
from binaries import exported, needed, needed_libraries, patch, tool
from build import Build, ensure_build, version
from environments import create_environment
from workspace import Workspace, say

OLDER_PYTHONS = ("3.10", "3.11")  # Each needs a wheel of its own. One serves all from 3.12 on.
PLATFORM = "manylinux_2_28_x86_64"
METADATA = """\
Metadata-Version: 2.1
Name: deguv
Version: {version}
Summary: deguv's environments, policy client, replay reader and robot bridge
License: MIT
Requires-Python: >=3.10
Requires-Dist: grpcio>=1.60
Requires-Dist: gymnasium>=1.1
Requires-Dist: numpy>=1.24
Requires-Dist: protobuf>=4.25
Provides-Extra: franka
Requires-Dist: cyclonedds; extra == "franka"
Requires-Dist: panda-python; extra == "franka"
"""


def _older_module(workspace: Workspace, build: Build, python: str) -> Path:
    specs = [f"python={python}"]
    prefix = workspace.ensure(
        f"python-{python}", specs[0], lambda folder: create_environment(workspace, folder, specs)
    )
    headers = f"-DDEGUV_OLDER_PYTHON={prefix}/include/python{python}"
    workspace.call([build.environment / "bin/cmake", "--log-level=WARNING", headers, build.folder])
    return (
        ensure_build(workspace, build.flavour, "deguv_older_native").folder
        / "python/older/_native.so"
    )


def _carry_libraries(module: Path, environment: Path) -> None:
    """Under names of their own, so that another package's MuJoCo or libstdc++ is not mistaken."""
    libraries = needed_libraries(module, environment)
    names = {library.name: library.name.replace("lib", "libdeguv_", 1) for library in libraries}
    for library in libraries:
        shutil.copy(library, module.with_name(names[library.name]))
    for binary in [module, *(module.with_name(name) for name in names.values())]:
        options = [] if binary == module else ["--set-soname", binary.name]
        for name in set(needed(binary, environment)) & names.keys():
            options += ["--replace-needed", name, names[name]]
        patch(binary, environment, *options)
        patch(binary, environment, "--force-rpath", "--set-rpath", "$ORIGIN")


def _hide_symbols(package: Path, environment: Path) -> None:
    """The loader would merge these with another libstdc++'s, and crash the package that uses it."""
    binaries = list(package.glob("*.so*"))
    shared = exported(package / "libdeguv_stdc++.so.6", environment, "BDRTVWi")
    shared = shared.union(*(exported(binary, environment, "u") for binary in binaries))
    with tempfile.NamedTemporaryFile("w") as names:
        names.writelines(f"{name} deguv{name}\n" for name in sorted(shared))
        names.flush()
        for binary in binaries:
            patch(binary, environment, "--rename-dynamic-symbols", names.name)


def _pack(stage: Path, information: Path, path: Path) -> None:
    record = (information / "RECORD").relative_to(stage)
    lines = [f"{record},,"]
    draft = path.with_suffix(".part")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as wheel:
        for file in sorted(filter(Path.is_file, stage.rglob("*"))):
            digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest())
            name = file.relative_to(stage)
            lines.append(f"{name},sha256={digest.decode().rstrip('=')},{file.stat().st_size}")
            wheel.write(file, name)
        wheel.writestr(str(record), "\n".join(lines) + "\n")
    draft.replace(path)


def make_wheel(workspace: Workspace, flavour: str, python: str, out: Path) -> None:
    build = ensure_build(workspace, flavour, "deguv_python")
    built = build.folder / "python/deguv"
    older = python in OLDER_PYTHONS
    module = _older_module(workspace, build, python) if older else built / "_native.abi3.so"
    tag = "cp{0}-cp{0}".format(python.replace(".", "")) if older else "cp312-abi3"
    say("packing")
    out.mkdir(parents=True, exist_ok=True)
    path = out / f"deguv-{version()}-{tag}-{PLATFORM}.whl"
    with tempfile.TemporaryDirectory() as folder:
        package, information = Path(folder) / "deguv", Path(folder) / f"deguv-{version()}.dist-info"
        unwanted = shutil.ignore_patterns("__pycache__", "*.so")
        shutil.copytree(built, package, ignore=unwanted, ignore_dangling_symlinks=True)
        workspace.call([tool(build.environment, "strip"), "-o", package / module.name, module])
        _carry_libraries(package / module.name, build.environment)
        _hide_symbols(package, build.environment)
        copy_assets(workspace, build.environment, package)
        information.mkdir()
        (information / "METADATA").write_text(METADATA.format(version=version()))
        (information / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: deguv\nRoot-Is-Purelib: false\nTag: {tag}-{PLATFORM}\n"
        )
        _pack(Path(folder), information, path)
    say(f"wrote {path}: {path.stat().st_size / 2**20:.0f} MiB")
