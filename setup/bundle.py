"""What `./run bundle` does: packs deguv for an offline GPU host that has pip's PyTorch."""

from __future__ import annotations

import re
import shutil
import tarfile
import tempfile
from pathlib import Path

from assets import ensure_assets
from binaries import needed_libraries, tool
from build import ensure_build
from environments import ensure_environment
from workspace import ROOT, SetupError, Workspace, say

TORCH = "torch==2.11.0"
LIMIT_BYTES = 56 * 2**20
FROM_PYTORCH = "lib(torch|c10|gomp|cudart)"
SCRIPTS = ("check_host", "find_torch", "measure", "timing", "torch_ceiling", "torch_update")
SCENE_FILES = (
    *(f"arenas/{name}_arena.xml" for name in ("empty", "pegs", "table")),
    *(f"grippers/{name}_gripper.xml" for name in ("null", "panda")),
    "mounts/rethink_mount.xml",
    *(
        f"objects/{name}.xml"
        for name in ("door_lock", "plate-with-hole", "round-nut", "square-nut")
    ),
    "robots/panda/robot.xml",
)
TEXTURE_SIDE = 512  # What the renderer shrinks them to.


def _pip_torch(workspace: Workspace, environment: Path) -> Path:
    def install(folder: Path) -> None:
        say("getting pip's PyTorch, to build against")
        options = "--quiet", "--no-deps", "--no-compile", "--no-cache-dir", "--target"
        workspace.call(
            [environment / "bin/python", "-m", "pip", "install", *options, folder, TORCH]
        )
        shutil.rmtree(folder / "torch/include/google")  # They would hide our Protocol Buffers.

    return workspace.ensure("pip-torch", TORCH, install) / "torch"


def _scene_files(models: Path) -> set[Path]:
    files = {*(models / name for name in SCENE_FILES), *models.glob("textures/*.png")}
    for scene in (models / name for name in SCENE_FILES):
        named = re.findall(r'file="(.+?)"', scene.read_text())
        files.update((scene.parent / name).resolve() for name in named)
    return files


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def _shrink(workspace: Workspace, environment: Path, source: Path, target: Path) -> None:
    """Into PNG, the one format that the bundle reads, under the name that the program knows."""
    size = "-s", f"{TEXTURE_SIDE}x{TEXTURE_SIDE}", "-sws_flags", "area"
    png = "-c:v", "png", "-f", "image2pipe"
    workspace.call([environment / "bin/ffmpeg", "-v", "error", "-i", source, *size, *png, target])


def make_bundle(workspace: Workspace, archive: Path) -> None:
    if not archive.parent.is_dir():
        raise SetupError(f"there is no folder {archive.parent}")
    environment = ensure_environment(workspace, "cuda")
    assets = ensure_assets(workspace, environment).resolve()
    torch = _pip_torch(workspace, environment)
    build = ensure_build(workspace, "cuda", "deguv", ("bundle", [f"-DDEGUV_BUNDLE={torch}"]))
    say("packing")
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder) / "deguv-gpu"
        shutil.copytree(ROOT / "deploy/bundle", stage)
        _copy(build.program, stage / "bin/deguv")
        for library in needed_libraries(build.program, environment, but=FROM_PYTORCH):
            _copy(library, stage / "lib" / library.name)
        # Only those with symbols: stripping can break a library whose paths conda has patched.
        with_symbols = stage / "bin/deguv", stage / "lib/libstdc++.so.6"
        workspace.call([tool(environment, "strip"), *with_symbols])
        shutil.copytree(assets / "dm_control", stage / "assets/dm_control")
        for file in _scene_files(assets / "robosuite/models/assets"):
            _copy(file, stage / "assets" / file.relative_to(assets))
        for photograph in (assets / "robosuite/models/assets/textures").glob("*.jpg"):
            _shrink(
                workspace,
                environment,
                photograph,
                stage / "assets" / photograph.relative_to(assets),
            )
        ours = [ROOT / f"bench/{name}.py" for name in SCRIPTS] + list(
            ROOT.glob("python/deguv_reference/*.py")
        )
        for file in [*ours, ROOT / "LICENSE", ROOT / "CREDITS.md"]:
            _copy(file, stage / file.relative_to(ROOT))
        with tarfile.open(archive, "w:xz") as packed:
            packed.add(stage, stage.name)
    size = archive.stat().st_size
    if size > LIMIT_BYTES:
        raise SetupError(f"{archive} takes {size / 2**20:.1f} MiB, over the limit of 56")
    say(f"wrote {archive}: {size / 2**20:.1f} MiB")
