"""Episodes in real time: camera, Fast DDS, `deguv ros`, Cyclone DDS, the bridge and the arm."""

import argparse
import contextlib
import json
import subprocess
import sys
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from deguv.franka import PERIOD, Bridge
from deguv.ros_commands import RosCommands
from isolation import raise_loopback
from rehearsal.arm import SimulatedArm
from rehearsal.camera import FOCAL_LENGTH, SimulatedCamera
from rehearsal.ros_peer import RosPeer, seconds, velocities

BOX = 0.35, -0.2, -0.11, 0.7, 0.2, 0.3
FRAME_RATE = 30
EPISODE_SECONDS = 8
OFFSET, DELAY = 0.02, 0.05
CUT_AFTER = 0.4  # Seconds, when the hand is on its way down.
AT_REST = 0.01  # Metres per second.


class Episode:
    def __init__(self, peer: RosPeer, commands: RosCommands, seed: int, rough: bool) -> None:
        self._peer, self._commands, self._delay = peer, commands, DELAY * rough
        direction = np.random.default_rng(seed).normal(size=3)
        offset = rough * OFFSET * direction / np.linalg.norm(direction)
        self._camera = SimulatedCamera(offset, noisy=rough, seed=seed)
        self.arm = SimulatedArm(seed)
        self._bridge = Bridge(self.arm.module(), "simulated", BOX)
        self._bridge.home()
        self._positions = self.arm.data.qpos.copy()
        self._camera.look(self._positions)
        self._cut = threading.Event()
        self._filming = ThreadPoolExecutor(1).submit(self._film)
        self._began = time.monotonic()
        self.ages: list[float] = []
        self.last_picture = 0.0

    def _film(self) -> None:
        waiting: deque[tuple[Any, Any, float]] = deque()
        due = time.time()
        while not self._cut.wait(0.001):
            if waiting and time.time() >= waiting[0][2] + self._delay:
                colour, depth, stamp = waiting.popleft()
                self._peer.show(colour, depth, FOCAL_LENGTH, stamp)
                self.last_picture = time.time()
                self.ages.append(self.last_picture - stamp)
            elif (now := time.time()) >= due:
                waiting.append((*self._camera.look(self._positions), now))
                due = max(due + 1 / FRAME_RATE, now)

    def run(self, duration: float) -> None:
        end = time.monotonic() + duration
        while (now := time.monotonic()) < end:
            self.arm.advance(now - self._began)
            self._positions = self.arm.data.qpos.copy()
            self._bridge.tick(self._commands, now)
            time.sleep(max(0, now + PERIOD - time.monotonic()))

    def start(self) -> None:
        self.run(0.5)
        self._peer.enable()

    def cut(self) -> None:
        self._cut.set()

    def close(self) -> None:
        self.cut()
        self._filming.result()
        self._peer.enable(False)
        self.run(0.3)
        self._bridge.close()


def lift(episode: Episode, peer: RosPeer) -> dict[str, Any]:
    episode.start()
    began, first = time.monotonic(), None
    while time.monotonic() < began + EPISODE_SECONDS:
        episode.run(0.05)
        if first is None and episode.arm.lifted():
            first = time.monotonic() - began
    return {
        "success": episode.arm.lifted(),
        "seconds_to_lift": first,
        "pictures_per_second": len(episode.ages) / (EPISODE_SECONDS + 0.5),
        "median_picture_age": float(np.median(episode.ages)),
    }


def cut(episode: Episode, peer: RosPeer) -> dict[str, Any]:
    """The times are from the last picture's sending."""
    episode.start()
    episode.run(CUT_AFTER)
    speed, place = episode.arm.speed(), episode.arm.get_position()
    peer.take("twist")
    episode.cut()
    moving = time.time()
    for _ in range(100):
        episode.run(0.01)
        if episode.arm.speed() > AT_REST:
            moving = time.time()
    stops = [seconds(twist) for twist in peer.take("twist") if not velocities(twist).any()]
    return {
        "speed": speed,
        "seconds_to_stop_command": stops[0] - episode.last_picture,
        "seconds_to_rest": moving - episode.last_picture,
        "metres_after_cut": float(np.linalg.norm(episode.arm.get_position() - place)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("policy")
    parser.add_argument("--seeds", type=int, nargs="+", required=True)
    arguments = parser.parse_args()
    raise_loopback()
    sys.setswitchinterval(0.0005)  # Or the camera's thread and the arm's hold each other up.
    results: dict[str, list[dict[str, Any]]] = {}
    node = subprocess.Popen([arguments.program, "ros", arguments.policy], stdout=sys.stderr)
    try:
        peer, commands = RosPeer(), RosCommands()
        while not all(peer.listeners()):
            if node.poll() is not None:
                sys.exit("deguv ros ended")
            time.sleep(0.1)
        for name, trial, rough in (
            ("clean", lift, False),
            ("rough", lift, True),
            ("cut", cut, False),
        ):
            for seed in arguments.seeds:
                with contextlib.closing(Episode(peer, commands, seed, rough)) as episode:
                    results.setdefault(name, []).append(trial(episode, peer))
                print(name, seed, results[name][-1], file=sys.stderr)
        peer.close()
    finally:
        node.terminate()
        node.wait()
    print(json.dumps(results))


if __name__ == "__main__":
    main()
