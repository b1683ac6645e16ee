"""Runs the services of a Compose file on a lab's hosts, each in a root file system of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from program import DEGUV, ROOT

# What of this machine an image holds.
SHARED = {"usr", "bin", "sbin", "lib", "lib64", "proc", "dev", "sys"}
SHARED |= {Path(path).resolve().parts[1] for path in (ROOT, DEGUV, sys.executable)}


def compose(*files, **variables):
    """The project, as Compose itself resolves it."""
    command = ["docker-compose", *(f"--file={file}" for file in files), "config", "--format=json"]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))


class Container:
    def __init__(self, lab, name, service, network=0):
        self.name, self.service, self.host = name, service, lab.host(name, network)
        self.root = lab.folder / f"root-{self.host.pid}"
        (self.root / "etc").mkdir(parents=True)
        (self.root / "etc/resolv.conf").write_text(f"nameserver 10.77.{network}.1\n")
        for shared in SHARED:
            self._mount(Path("/", shared), shared)
        for volume in service.get("volumes", []):
            source = Path(volume["source"])
            if volume["type"] == "volume":
                (source := lab.folder / "volumes" / source).mkdir(parents=True, exist_ok=True)
            self._mount(source, volume["target"].lstrip("/"), volume.get("read_only"))

    def _mount(self, source, name, read_only=False):
        target = self.root / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch() if source.is_file() else target.mkdir()
        self.host.shell('mount --rbind "$1" "$2"', source, target)
        if read_only:
            self.host.shell('mount -o remount,bind,ro "$1"', target)

    def _inside(self, program, *arguments):
        variables = [f"{k}={v}" for k, v in self.service.get("environment", {}).items()]
        variables.append(f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}")
        path = DEGUV if program == "deguv" else shutil.which(program)
        return "chroot", self.root, "env", "-i", *variables, path, *arguments

    def start(self):
        entrypoint = self.service["image"].split(":")[0].split("/")[-1]
        self.process = self.host.start(*self._inside(entrypoint, *self.service["command"]))
        return self.process

    def healthy(self):
        return (
            self.host.run(*self._inside(*self.service["healthcheck"]["test"][1:])).returncode == 0
        )

    def published(self):
        """The gateway's rules. Network 1 is the machine's outside."""
        for port in self.service.get("ports", []):
            here = {"0.0.0.0": "10.77.1.1"}.get(port["host_ip"], port["host_ip"])
            yield f"--publish={here}:{port['published']}={self.host.address}:{port['target']}"
