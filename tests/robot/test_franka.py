"""The bridge, on a simulated arm and a simulated clock."""

import numpy as np
import pytest

from deguv.franka import HOME, PERIOD, Bridge
from program import wait_until
from rehearsal.arm import SimulatedArm

BOX = 0.4, -0.1, 0.0, 0.6, 0.1, 0.2


class Cell:
    def __init__(self):
        self.arm, self.news = SimulatedArm(), (None, None)
        self.bridge = Bridge(self.arm.module(), "simulated", BOX)
        self.bridge.home()

    def take(self):
        news, self.news = self.news, (None, None)
        return news

    def run(self, seconds, twist=None, closure=None):
        """Returns how far the hand went."""
        start = self.arm.get_position()
        for tick in range(round(seconds / PERIOD)):
            if tick % 10 == 0:
                self.news = None if twist is None else np.array(twist, float), closure
            self.bridge.tick(self, self.arm.data.time)
            self.arm.advance(self.arm.data.time + PERIOD)
        return self.arm.get_position() - start


@pytest.fixture
def cell():
    made = Cell()
    yield made
    made.bridge.close()


def test_it_homes_and_then_holds_still(cell):
    assert cell.arm.data.qpos[:9] == pytest.approx([*HOME, 0.02, -0.02])
    assert np.abs(cell.run(0.5)).max() < 1e-3


def test_the_hand_keeps_the_commanded_speeds(cell):
    speeds = np.array([0.05, -0.04, 0.03])
    began = cell.arm.data.time
    assert cell.run(1, [*speeds, 0, 0, 0]) == pytest.approx(
        speeds * (cell.arm.data.time - began), abs=0.006
    )
    before = cell.arm.data.site("gripper0_grip_site").xmat.reshape(3, 3).copy()
    cell.run(1, [0, 0, 0, 0, 0, 0.3])
    turn = cell.arm.data.site("gripper0_grip_site").xmat.reshape(3, 3) @ before.T
    assert 0.26 < np.arctan2(turn[1, 0], turn[0, 0]) < 0.34


def test_no_command_takes_the_hand_far_out_of_the_box(cell):
    random = np.random.default_rng(1)
    for _ in range(8):
        twist = [*random.normal(size=3) * 10, 0, 0, 0]
        for _ in range(16):
            cell.run(0.05, twist)
            position = cell.arm.get_position()
            assert np.abs(position - position.clip(BOX[:3], BOX[3:])).max() < 0.02


@pytest.mark.parametrize("after", [None, [0] * 6, [np.nan] * 6])
def test_silence_a_stop_and_nonsense_all_stop_the_hand(cell, after):
    cell.run(0.3, [0, 0.1, 0, 0, 0, 0])
    assert np.linalg.norm(cell.run(1.5, after)) < 0.015
    assert cell.arm.speed() < 0.005


@pytest.mark.parametrize("velocity", [(0, 0, -0.1), (0, 0.1, 0), (0.05, 0.1, -0.2)])
def test_a_stopped_hand_does_not_swing(cell, velocity):
    cell.run(0.3, [*velocity, 0, 0, 0])
    assert np.linalg.norm(cell.run(0.3, [0] * 6)) < 0.015
    for _ in range(20):
        cell.run(0.05, [0] * 6)
        assert cell.arm.speed() < 0.01


def test_the_gripper_follows_its_command(cell):
    for closure, finger in ((0.75, 0), (0.25, 0.04)):
        wait_until(
            lambda c=closure, f=finger: (
                cell.run(0.05, closure=c) is None or abs(cell.arm.data.qpos[7] - f) < 0.003
            ),
            pause=0.001,
        )


def test_a_robots_error_and_a_bad_box_end_it(cell):
    cell.arm.error = "cartesian_reflex"
    with pytest.raises(RuntimeError, match="reflex"):
        cell.run(0.1)
    with pytest.raises(ValueError, match="must be below"):
        Bridge(cell.arm.module(), "simulated", BOX[::-1])
    with pytest.raises(ValueError, match="outside the box"):
        Bridge(SimulatedArm().module(), "simulated", (0, 0, 0, 0.1, 0.1, 0.1)).home()
