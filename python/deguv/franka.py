"""Moves a Franka arm as `deguv ros` commands: python -m deguv.franka --help."""

import argparse
import contextlib
import math
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float64]

HOME = np.array([0, np.pi / 16, 0, -5 * np.pi / 6, 0, np.pi - 0.2, np.pi / 4])  # As robosuite's.
PERIOD = 0.005
WATCHDOG = 0.1  # Seconds. `deguv ros` repeats its twist twice as often.
MOST_SPEED, MOST_TURNING = 0.5, 2.0
BRAKING = 4.0  # The hand's speed towards a wall of the box is at most this times its distance.
# The goal stays so near the hand, which bounds the push on an obstacle: 600 N/m gives 18 N.
LEASH, TURN_LEASH = 0.03, 0.15
# panda-py's springs damp speed itself, so a hand trails its goal by so many seconds.
LEAD, TURN_LEAD = 2 / math.sqrt(600), 4 / math.sqrt(30)
MOST_TURN_LEAD = 0.5  # With the leash, under 10 N m.
# Left to the spring, a stopped hand would swing. So it is pulled back by its speed times STOPPING,
# until it is slower than AT_REST, turns back or has had LONGEST_STOP seconds, and then held there.
STOPPING, AT_REST, LONGEST_STOP = 0.5, 0.003, 0.5
OPEN, GRIP_SPEED, GRIP_FORCE = 0.08, 0.1, 20.0


class Commands(Protocol):
    def take(self) -> tuple[Vector | None, float | None]:
        """The newest twist (linear, then angular) and gripper closure, where there are new ones."""


def _shortened(vector: Vector, limit: float) -> Vector:
    return vector * (limit / max(limit, float(np.linalg.norm(vector))))


def _turned(orientation: Vector, turn: Vector) -> Vector:
    """Quaternions are x, y, z, w. The turn is a rotation vector in the base's frame."""
    angle = float(np.linalg.norm(turn))
    axis, w = turn * np.sinc(angle / (2 * np.pi)) / 2, math.cos(angle / 2)
    vector = w * orientation[:3] + orientation[3] * axis + np.cross(axis, orientation[:3])
    result = np.append(vector, w * orientation[3] - axis @ orientation[:3])
    return result / float(np.linalg.norm(result))


class Bridge:
    """Follows twists with panda-py's Cartesian impedance controller, within a box."""

    def __init__(self, panda_py: Any, host: str, box: ArrayLike) -> None:
        """`box` is the hand's least x, y and z in the base's frame, then its greatest."""
        self._low, self._high = np.asarray(box, float).reshape(2, 3)
        if not (np.isfinite(box).all() and (self._low < self._high).all()):
            raise ValueError("each of the box's first three numbers must be below its last three")
        self._panda = panda_py.Panda(host)
        self._gripper = panda_py.libfranka.Gripper(host)
        self._controller = panda_py.controllers.CartesianImpedance()
        self._fingers = ThreadPoolExecutor(1)  # The gripper's calls block.
        self._gripping: Future[Any] | None = None
        self._closed: bool | None = None
        self._wants_closed: bool | None = None
        self._twist = np.zeros(6)
        self._heard = self._ticked = self._stopped = -math.inf

    def home(self) -> None:
        """Goes to where episodes start, with the gripper half open, and holds there."""
        if not self._panda.move_to_joint_position(HOME):
            raise RuntimeError("the arm did not reach its home")
        self._gripper.homing()
        self._gripper.move(OPEN / 2, GRIP_SPEED)
        self._goal, self._facing = self._panda.get_position(), self._panda.get_orientation()
        self._hand, self._velocity = self._goal, np.zeros(3)
        if not np.array_equal(self._goal, self._boxed(self._goal)):
            raise ValueError(f"at home the hand is at {self._goal.round(3)}, outside the box")
        self._panda.start_controller(self._controller)

    def tick(self, commands: Commands, now: float) -> None:
        self._panda.raise_error()
        twist, closure = commands.take()
        if twist is not None and np.isfinite(twist).all():
            self._heard = now
        elif twist is not None or now - self._heard > WATCHDOG:
            twist = np.zeros(6)
        if twist is not None:
            self._command(twist, now)
        if closure is not None and math.isfinite(closure):
            self._wants_closed = closure >= 0.5
        if now > self._ticked:
            self._move(now)
        self._grip()
        self._ticked = now

    def close(self) -> None:
        self._panda.stop_controller()
        self._fingers.shutdown()

    def _boxed(self, position: Vector) -> Vector:
        return np.clip(position, self._low, self._high)

    def _command(self, twist: Vector, now: float) -> None:
        # A stop gives up whatever distance the hand has yet to cover.
        if self._twist[:3].any() and not twist[:3].any():
            self._stopped = now
        if self._twist[3:].any() and not twist[3:].any():
            self._facing = self._panda.get_orientation()
        self._twist = np.append(
            _shortened(twist[:3], MOST_SPEED), _shortened(twist[3:], MOST_TURNING)
        )

    def _move(self, now: float) -> None:
        hand, angular = self._panda.get_position(), self._twist[3:]
        velocity = (hand - self._hand) / (now - self._ticked)
        moving = velocity @ self._velocity > AT_REST**2
        self._hand, self._velocity = hand, velocity
        seconds = min(now - self._ticked, 4 * PERIOD)
        limits = (
            BRAKING * np.minimum(self._low - hand, 0),
            BRAKING * np.maximum(self._high - hand, 0),
        )
        linear = np.clip(self._twist[:3], *limits)

        def allowed(goal: Vector) -> Vector:
            return self._boxed(hand + _shortened(goal - hand, LEASH))

        excess = velocity - np.clip(velocity, 2 * limits[0], 2 * limits[1])
        lead = LEAD * linear - STOPPING * excess
        if self._stopped > -math.inf:
            self._goal = self._boxed(hand)
            if moving and now - self._stopped < LONGEST_STOP and not self._twist[:3].any():
                lead = -STOPPING * velocity
            else:
                self._stopped = -math.inf
        if linear.any():
            self._goal = allowed(self._goal + linear * seconds)
        if angular.any():
            facing = _turned(self._facing, angular * seconds)
            present = self._panda.get_orientation()
            if abs(facing @ present) > min(math.cos(TURN_LEASH / 2), abs(self._facing @ present)):
                self._facing = facing
        ahead = _turned(self._facing, _shortened(TURN_LEAD * angular, MOST_TURN_LEAD))
        self._controller.set_control(allowed(self._goal + lead), ahead, HOME)

    def _grip(self) -> None:
        if self._gripping is not None:
            if not self._gripping.done():
                return
            self._gripping.result()
        if self._wants_closed == self._closed:
            return
        self._closed = self._wants_closed
        if self._closed:  # On an object of any width.
            grasp = 0.0, GRIP_SPEED, GRIP_FORCE, OPEN, OPEN
            self._gripping = self._fingers.submit(self._gripper.grasp, *grasp)
        else:
            self._gripping = self._fingers.submit(self._gripper.move, OPEN, GRIP_SPEED)


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m deguv.franka",
        description="Homes a Franka arm, and then moves it as `deguv ros` commands.",
        epilog="Example: python -m deguv.franka 172.16.0.2 --box 0.35 -0.2 -0.1 0.7 0.2 0.3",
    )
    parser.add_argument("host", help="the robot's address, with FCI active")
    parser.add_argument(
        "--box",
        type=float,
        nargs=6,
        required=True,
        metavar=("X0", "Y0", "Z0", "X1", "Y1", "Z1"),
        help="the hand is never sent outside these corners: metres, in the base's frame",
    )
    parser.add_argument("--namespace", default="/deguv", help="that of `deguv ros`")
    parser.add_argument("--subnet", action="store_true", help="take commands from other machines")
    parser.add_argument("--yes", action="store_true", help="home without asking")
    arguments = parser.parse_args()
    try:
        import panda_py
        import panda_py.controllers

        from deguv.ros_commands import RosCommands
    except ImportError as error:
        parser.error(f"{error}; run `pip install panda-python cyclonedds`")

    try:
        commands = RosCommands(arguments.namespace, arguments.subnet)
        bridge = Bridge(panda_py, arguments.host, arguments.box)
        with contextlib.closing(bridge), contextlib.suppress(KeyboardInterrupt):
            if not arguments.yes:
                input("The arm will move to its home. Press Enter when it is clear, or Ctrl-C. ")
            bridge.home()
            commands.take()  # What came while it was homing is out of date.
            print("at home, and following commands", file=sys.stderr, flush=True)
            while True:
                bridge.tick(commands, time.monotonic())
                time.sleep(PERIOD)
    except (EOFError, RuntimeError, ValueError) as error:
        print(f"deguv.franka: {error}", file=sys.stderr)
        return 1 if isinstance(error, RuntimeError) else 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
