"""What `./run install` and `./run package` do: make a deguv that needs no checkout."""

from __future__ import annotations

import json
import shutil
import tempfile
from pathlib import Path

from assets import copy_assets
from binaries import patch, tool
from build import Build, ensure_build, version
from environments import create_environment, ensure_environment, runtime_specs
from workspace import ROOT, SetupError, Workspace, say


def _stage(workspace: Workspace, build: Build, prefix: Path) -> None:
    """Lays deguv out as it lies in a conda environment that has its libraries."""
    (prefix / "bin").mkdir(parents=True, exist_ok=True)
    (prefix / "lib").mkdir(exist_ok=True)
    draft = prefix / "bin/.deguv"  # A running program cannot be overwritten, only replaced.
    workspace.call([tool(build.environment, "strip"), "-o", draft, build.program])
    patch(draft, build.environment, "--force-rpath", "--set-rpath", "$ORIGIN/../lib")
    copy_assets(workspace, build.environment, prefix)
    (prefix / "lib/libdeguv_dds.so").unlink(missing_ok=True)
    for plugin in build.folder.glob("libdeguv_dds.so"):
        shutil.copy(plugin, prefix / "lib")
    draft.replace(prefix / "bin/deguv")


def install(workspace: Workspace, flavour: str, prefix: Path) -> None:
    """Everything goes below PREFIX/lib/deguv, and PREFIX/bin/deguv links to it."""
    prefix = prefix.expanduser().resolve()
    home, link = prefix / "lib/deguv", prefix / "bin/deguv"
    target = Path("../lib/deguv/bin/deguv")
    if (link.exists() or link.is_symlink()) and link.resolve() != home / "bin/deguv":
        raise SetupError(f"{link} is not from ./run install; remove it, or choose another prefix")
    record = home.with_name("deguv.packages")  # Written first, so it also marks the folder as ours.
    if home.exists() and not record.exists():
        raise SetupError(f"{home} is not from ./run install; remove it, or choose another prefix")
    for folder in (home.parent, link.parent):
        folder.mkdir(parents=True, exist_ok=True)
    build = ensure_build(workspace, flavour, "deguv")
    specs = runtime_specs(flavour, build.environment)
    if not home.exists() or record.read_text() != "\n".join(specs):
        record.write_text("")
        shutil.rmtree(home, ignore_errors=True)
        say(f"installing deguv's libraries into {home}")
        create_environment(workspace, home, specs, cuda=flavour == "cuda")
        record.write_text("\n".join(specs))
    _stage(workspace, build, home)
    if not link.is_symlink():
        link.symlink_to(target)
    say(f"installed {link}")


def make_package(workspace: Workspace, flavour: str, channel: Path) -> None:
    build = ensure_build(workspace, flavour, "deguv")
    builder = ensure_environment(workspace, "package") / "bin/rattler-build"
    with tempfile.TemporaryDirectory() as folder:
        stage, output = Path(folder) / "stage", Path(folder) / "output"
        _stage(workspace, build, stage)
        recipe = {
            "package": {"name": "deguv", "version": version()},
            "build": {
                "string": flavour,
                "script": f'cp -R "{stage}/." "$PREFIX"',
                # It is relocatable already, and Cyclone DDS is the system's.
                "dynamic_linking": {"binary_relocation": False, "missing_dso_allowlist": ["*"]},
            },
            "requirements": {"run": runtime_specs(flavour, build.environment)},
            "about": {
                "summary": "Trains robot policies from RGB-D images that survive changes of look",
                "license": "MIT",
                "license_file": "LICENSE",
            },
        }
        (Path(folder) / "recipe.yaml").write_text(json.dumps(recipe, indent=1))
        shutil.copy(ROOT / "LICENSE", folder)
        options = "--package-format=conda:6", "--test=skip", "--no-include-recipe", "--quiet"
        workspace.call([builder, "build", "--recipe", folder, "--output-dir", output, *options])
        for platform in ("linux-64", "noarch"):
            shutil.copytree(output / platform, channel / platform, dirs_exist_ok=True)
    say(f"wrote a channel. To install: conda install -c conda-forge -c {channel.resolve()} deguv")
