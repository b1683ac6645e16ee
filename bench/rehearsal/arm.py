"""Lift's Panda in MuJoCo, behind panda-py's interface and its Cartesian impedance law."""

import time
from types import SimpleNamespace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

import deguv
from workspace import HOME

Vector = NDArray[np.float64]

BASE = np.array([-0.56, 0, 0.912])
# panda-py's defaults. Unlike training's controller, this one knows nothing of the arm's inertia.
STIFFNESS = np.array([600, 600, 600, 30, 30, 30])
POSTURE_STIFFNESS = 0.5
LIFTED = 0.84


class SimulatedArm:
    """Plays the robot, its gripper and its controller. Time passes only in `advance`."""

    def __init__(self, seed: int = 0) -> None:
        lift = deguv.make("robosuite/Lift")  # This also compiles the scene.
        lift.reset(seed=seed)
        files = HOME.glob("assets/compiled/*/Lift.physics.mjb")
        newest = max(files, key=lambda path: path.stat().st_mtime)
        self.model = mujoco.MjModel.from_binary_path(str(newest))
        self.data = mujoco.MjData(self.model)
        self.data.qpos = lift.positions
        self._hand = self.data.site("gripper0_grip_site")
        self._controlled = False
        self._width, self._finger_speed = 0.04, 0.0
        self.error: str | None = None
        mujoco.mj_forward(self.model, self.data)

    def module(self) -> Any:
        """What `import panda_py` gives."""
        return SimpleNamespace(
            Panda=lambda host: self,
            libfranka=SimpleNamespace(Gripper=lambda host: self),
            controllers=SimpleNamespace(CartesianImpedance=lambda: self),
        )

    def lifted(self) -> bool:
        return bool(self.data.body("cube_main").xpos[2] > LIFTED)

    def speed(self) -> float:
        return float(np.linalg.norm(self._jacobian()[:3] @ self.data.qvel[:7]))

    def advance(self, until: float) -> None:
        model, data = self.model, self.data
        while data.time < until:
            mujoco.mj_step1(model, data)
            data.ctrl[:7] = self._torques() + data.qfrc_bias[:7]
            stride = self._finger_speed * model.opt.timestep / 2
            data.ctrl[7] += np.clip(self._width / 2 - data.ctrl[7], -stride, stride)
            data.ctrl[8] = -data.ctrl[7]
            mujoco.mj_step2(model, data)

    def _jacobian(self) -> Vector:
        rows = np.zeros((6, self.model.nv))
        mujoco.mj_jacSite(self.model, self.data, rows[:3], rows[3:], self._hand.id)
        return rows[:, :7]

    def _torques(self) -> Any:
        position, orientation, posture = self._goal
        jacobian, speeds = self._jacobian(), self.data.qvel[:7]
        own, turn = self.get_orientation(), np.zeros(4)
        mujoco.mju_mulQuat(turn, np.roll(orientation, 1), np.append(own[3], -own[:3]))
        error = np.append(position - self.get_position(), np.sign(turn[0]) * turn[1:])
        wrench = STIFFNESS * error - 2 * np.sqrt(STIFFNESS) * (jacobian @ speeds)
        rest = POSTURE_STIFFNESS * (posture - self.data.qpos[:7])
        rest -= 2 * np.sqrt(POSTURE_STIFFNESS) * speeds
        felt = np.linalg.solve(jacobian @ jacobian.T, jacobian @ rest)
        return jacobian.T @ (wrench - felt) + rest

    # panda_py.Panda

    def get_position(self) -> Vector:
        return np.array(self._hand.xpos - BASE)

    def get_orientation(self) -> Vector:
        quaternion = np.zeros(4)
        mujoco.mju_mat2Quat(quaternion, self._hand.xmat)
        return np.roll(quaternion, -1)

    def move_to_joint_position(self, angles: Vector) -> bool:
        self.data.qpos[:7], self.data.qvel[:7] = angles, 0
        mujoco.mj_forward(self.model, self.data)
        return True

    def start_controller(self, controller: object) -> None:
        self.set_control(self.get_position(), self.get_orientation(), self.data.qpos[:7])
        self._controlled = True

    def stop_controller(self) -> None:
        self._controlled = False

    def raise_error(self) -> None:
        if self.error:
            raise RuntimeError(self.error)

    # panda_py.controllers.CartesianImpedance

    def set_control(self, position: Vector, orientation: Vector, q_nullspace: Vector) -> None:
        self._goal = position.copy(), orientation.copy(), q_nullspace.copy()

    # panda_py.libfranka.Gripper, whose calls return when the fingers stop.

    def homing(self) -> bool:
        return self.move(0.08, 0.1)

    def move(self, width: float, speed: float) -> bool:
        self._width, self._finger_speed = width, speed
        if not self._controlled:
            self.data.qpos[7:9] = self.data.ctrl[7:9] = width / 2, -width / 2
        while self._controlled and abs(self.data.ctrl[7] - width / 2) > 1e-6:
            time.sleep(0.002)
        return True

    def grasp(self, width: float, speed: float, force: float, inner: float, outer: float) -> bool:
        return self.move(width, speed)
