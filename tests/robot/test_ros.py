"""`deguv ros` beside another DDS implementation with its default settings, on a lab's host."""

import contextlib
import json
import os
import signal
import time

import numpy as np
import pytest
from PIL import Image

import deguv
from deguv.ros_commands import RosCommands
from program import IN_CI, assert_refused, wait_until
from rehearsal.camera import FOCAL_LENGTH, SimulatedCamera
from rehearsal.ros_peer import RosPeer, library_path, velocities

PATIENT = "--max-silence=0.5", "--max-age=5"  # For a busy machine.


@pytest.fixture
def join(lab):
    if os.geteuid() != 0 or not library_path().exists():
        (pytest.fail if IN_CI else pytest.skip)("needs root, Cyclone DDS and Fast DDS")
    with contextlib.ExitStack() as stack:

        def join_from(host, **options):
            stack.enter_context(host.entered())
            return stack.enter_context(contextlib.closing(RosPeer(**options)))

        yield join_from


@pytest.fixture(scope="module")
def pictures():
    scene = deguv.make("robosuite/Lift")
    scene.reset(seed=1)
    return SimulatedCamera().look(scene.positions)


def film(peer, pictures, until, **options):
    def shown():
        peer.show(*pictures, FOCAL_LENGTH, time.time(), **options)
        time.sleep(0.05)
        return until()

    return wait_until(shown, seconds=30, pause=0)


@pytest.mark.parametrize("plain", [True, False])
def test_it_moves_only_while_it_is_enabled_and_sees(plain, lab, join, lift, pictures, start):
    # Outside the lab, where gRPC's threads may already be.
    server = start("serve", lift / "policy.onnx", "--listen=127.0.0.1:0")
    address = server.says(r"policy: listening on (\S+)\n")
    with deguv.PolicyClient(
        address, intrinsics=(FOCAL_LENGTH, FOCAL_LENGTH, 319.5, 239.5)
    ) as client:
        action = client.act(*pictures, with_mask=True)
    host = lab.host("robot")
    node = host.deguv("ros", lift / "policy.onnx", *PATIENT)
    peer, bridge = join(host, reliable_camera=plain), RosCommands()
    options = {} if plain else {"encodings": ("bgr8", "32FC1"), "padding": 8}
    sent = pictures if plain else (pictures[0][..., ::-1], pictures[1] / np.float32(1000))
    wait_until(lambda: all(peer.listeners()))

    masked = film(peer, sent, lambda: peer.take("masked_image"), **options)[-1]
    assert (masked.encoding, masked.height, masked.step) == ("rgb8", 32, 96)
    assert (masked.data.reshape(32, 32, 3) <= 255 * client.mask[..., None] + 1).all()
    assert masked.data.any()
    assert peer.take("twist") == peer.take("gripper") == []

    peer.enable()
    moves = film(
        peer, sent, lambda: [t for t in peer.take("twist") if velocities(t).any()], **options
    )
    expected = action[:3] * client.card["rig"]["actions"][0]["speed"]
    assert velocities(moves[0]) == pytest.approx([*expected, 0, 0, 0], abs=1e-5)
    assert moves[0].header.frame_id == "panda_link0"
    step = wait_until(lambda: [p.pose for p in peer.take("delta_pose") if p.pose.position.x])[0]
    assert (step.position.z, step.orientation.w) == pytest.approx((expected[2] / 10, 1), abs=1e-6)
    assert wait_until(lambda: peer.take("gripper"))[0].data == 0.5 + 0.25 * np.sign(action[3])
    film(peer, sent, lambda: np.any(bridge.take()[0]), **options)

    node.says("stopped: no new colour picture")
    node.says("disabled for want of pictures")
    assert not velocities(peer.take("twist")[-1]).any()
    assert not bridge.take()[0].any()
    node.finish(signal.SIGTERM)


def test_another_machine_is_heard_only_with_subnet(lab, join, lift, pictures):
    robot, other = lab.host("robot"), lab.host("other")
    local = robot.deguv("ros", lift / "policy.onnx", *PATIENT)
    wide = robot.deguv("ros", lift / "policy.onnx", *PATIENT, "--subnet")
    local.says("joined")
    peer = join(other)
    film(peer, pictures, lambda: peer.enable() or "enabled by request" in wide.log.read_text())
    film(peer, pictures, lambda: "seeing 640 x 480" in wide.log.read_text())
    assert peer.listeners() == [1] * 4
    assert "seeing" not in local.log.read_text()
    assert "enabled by" not in local.log.read_text()


def test_calibration_finds_a_depth_offset(lab, join, lift, pictures, tmp_path):
    host = lab.host("robot")
    aid = host.deguv("calibrate", lift / "policy.onnx", "--out", tmp_path / "a.png", "--json")
    film(join(host), (pictures[0], pictures[1] + 17), lambda: aid.popen.poll() is not None)
    report = json.loads(aid.finish())
    assert report["depth_offset"] == pytest.approx(0.017, abs=0.002)
    assert report["depth_spread"] < 0.004
    sheet = np.array(Image.open(tmp_path / "a.png"), float)
    assert np.abs(sheet[44:404, 8:408] - sheet[44:404, 416:816]).mean() < 10


def test_a_topic_name_that_ros_forbids_is_refused(lift):
    assert_refused(lift, ["ros", "policy.onnx", "--namespace=a b"], "not a ROS 2 topic name")
