"""Hosts on one machine: network and mount namespaces, joined by bridges that reach nothing else."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

from program import DEGUV, Process, wait_until

GATEWAY = Path(__file__).with_name("gateway.py")
# Root needs no user namespace, and Slurm cannot run in one.
AS_ROOT = [] if os.geteuid() == 0 else ["--map-root-user"]
FETCH = (
    "import sys, urllib.request as u;"
    "print(u.build_opener(u.ProxyHandler({})).open(sys.argv[1], timeout=20).read().decode())"
)


class Host:
    def __init__(self, lab, name, parent):
        self.lab, self.name, self.address = lab, name, None
        holder = lab.start(f"{name}-holder", [*parent, "--net", "--mount", "sleep", "1d"])
        self.pid = holder.popen.pid
        wait_until(lambda: Path(f"/proc/{self.pid}/comm").read_text() == "sleep\n")
        user = ["--user", "--preserve-credentials"] if AS_ROOT else []
        self.prefix = ["nsenter", f"--target={self.pid}", "--net", "--mount", *user]
        self.shell("ip link set lo up")

    def run(self, *command, **options):
        words = [*self.prefix, *map(str, command)]
        return subprocess.run(words, capture_output=True, text=True, timeout=60, **options)

    def shell(self, script, *arguments):
        result = self.run("sh", "-ec", script, "sh", *arguments)
        assert result.returncode == 0, result.stderr

    def start(self, *command):
        return self.lab.start(self.name, [*self.prefix, *command])

    @contextlib.contextmanager
    def entered(self):
        """Puts this thread, and whatever it starts, in the host's network. That takes root."""
        with (
            Path("/proc/thread-self/ns/net").open() as own,
            Path(f"/proc/{self.pid}/ns/net").open() as its,
        ):
            os.setns(its)
            try:
                yield
            finally:
                os.setns(own)

    def deguv(self, *arguments):
        return self.start(DEGUV, *arguments)

    def fetch(self, url):
        """The page, or nothing."""
        return self.run(sys.executable, "-c", FETCH, url).stdout.strip()

    def disk(self, megabytes):
        """Mounts a disk of its own. Returns its path on the host, and a path to it from outside."""
        folder = self.lab.folder / f"{self.name}-disk"
        self.shell(f'mkdir "$1"; mount -t tmpfs -o size={megabytes}m disk "$1"', folder)
        return folder, Path(f"/proc/{self.pid}/root{folder}")

    def plug(self, plugged):
        """Unplugged, its packets vanish with no error on either side."""
        self.lab.switch.shell(f"ip link set v{self.pid} {self.master if plugged else 'nomaster'}")


class Lab:
    """Network N is 10.77.N.0/24. The switch is host 1 of each, and routes nothing between them."""

    def __init__(self, folder):
        self.folder, self.processes, self.networks = folder, [], {}
        self.switch = Host(self, "switch", ["unshare", *AS_ROOT])

    def start(self, name, command):
        log = self.folder / f"{len(self.processes):03}-{name}.log"
        self.processes.append(Process(log, command))
        return self.processes[-1]

    def host(self, name, network=0):
        if network not in self.networks:
            self.switch.shell(f"ip link add net{network} up type bridge")
            self.switch.shell(f"ip addr add 10.77.{network}.1/24 dev net{network}")
        self.networks[network] = self.networks.get(network, 1) + 1
        host = Host(self, name, [*self.switch.prefix, "unshare"])
        host.address = f"10.77.{network}.{self.networks[network]}"
        host.master = f"master net{network}"
        self.switch.shell(
            f"ip link add v{host.pid} up {host.master} type veth peer name eth0 netns {host.pid}"
        )
        host.shell(f"ip addr add {host.address}/24 dev eth0; ip link set eth0 up")
        return host

    def gateway(self, *arguments):
        process = self.switch.start(sys.executable, GATEWAY, *arguments)
        process.says("ready")
        return process

    def close(self):
        for process in reversed(self.processes):
            process.end()
