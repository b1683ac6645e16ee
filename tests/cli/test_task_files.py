"""Users' own tasks."""

import json
import shutil

import numpy as np
import pytest
import yaml
from PIL import Image

from program import assert_refused, briefly, run_json, wait_until

SCENE = """<mujoco>
  <option timestep="0.01"/>
  <asset><mesh name="wedge" file="parts/Wedge.obj"/></asset>
  <worldbody>
    <light pos="0 0 2"/>
    <camera name="top" pos="0 0 1"/>
    <geom name="floor" type="plane" size="1 1 1"/>
    <body name="slider" pos="0 0 0.1">
      <joint name="rail" type="slide" axis="1 0 0" range="-0.3 0.3"/>
      <geom type="mesh" mesh="wedge" mass="1"/>
      <site name="tip"/>
    </body>
    <body name="goal" mocap="true" pos="0 0 0.1">
      <geom size="0.02" contype="0" conaffinity="0"/>
    </body>
  </worldbody>
  <actuator><position name="servo" joint="rail" kp="100" kv="20" ctrlrange="-0.1 0.3"/></actuator>
  <sensor><jointvel name="speed" joint="rail"/></sensor>
</mujoco>"""
WEDGE = "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
TASK = """scene: scene.xml
camera: top
controller: {type: actuators, actuators: servo}
horizon: 20
proprioception: {joints: rail, positions: tip, sensors: speed}
reset:
  bodies:
    goal: {x: 0.25}
reward:
  - {distance: [tip, goal], falloff: 10}
success: {distance: [tip, goal], below: 0.05}
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine/parts").mkdir(parents=True)
    (tmp_path / "mine/parts/Wedge.obj").write_text(WEDGE)
    (tmp_path / "mine/scene.xml").write_text(SCENE)
    (tmp_path / "mine/task.yaml").write_text(TASK)
    return tmp_path / "mine"


def change(folder, **keys):
    (folder / "task.yaml").write_text(yaml.safe_dump(yaml.safe_load(TASK) | keys))


def play(folder, actions=([1],) * 20):
    (folder / "case.json").write_text(json.dumps({"task": "task.yaml", "actions": actions}))
    run_json("rollout", "case.json", cwd=folder)
    played = json.loads((folder / "rollout/trajectory.json").read_text())
    return np.array(played["qpos"])[:, 0], np.array(played["rewards"]), played["success"]


def test_terms_follow_their_formulas(folder):
    terms = [
        {"joint": "rail", "weight": 2},
        {"height": "tip", "weight": -1},
        {"alignment": ["tip", "goal"], "weight": 3},
        {"joint": "rail", "above": 0.35, "falloff": 4},
        {"joint": "rail", "below": 0.1, "weight": 7, "when": {"sensor": "speed", "above": 0}},
        {"contact": ["slider", "floor"], "weight": 100},
    ]
    change(folder, reward=terms)
    x, rewards, success = play(folder)
    assert x[-1] == pytest.approx(0.3, abs=0.01)  # The top of the servo's range.
    expected = 2 * x - 0.1 + 3 + 1 - np.tanh(4 * (0.35 - x)) + 7 * (x < 0.1)
    assert rewards == pytest.approx(expected, abs=1e-5)
    assert not success[0]
    assert any(success)


def test_joint_velocity_control_keeps_its_speed_and_the_joints_range(folder):
    servos = {"type": "joint_velocity", "joints": "rail", "max_speed": 0.8}
    change(folder, controller=servos)
    x, _, _ = play(folder, [[-0.5]] * 25)
    assert (x[10] - x[5]) / 0.25 == pytest.approx(-0.4, rel=0.02)
    assert x[-1] == pytest.approx(-0.3, abs=0.005)


def test_a_wrist_camera_moves_with_its_body(folder):
    aim = {"position": [0, 0, 0.2], "look_at": [1, 0, -0.1], "field_of_view": 2}
    change(folder, camera={"body": "slider", **aim}, attach={"file": "post.xml", "prefix": "p_"})
    post = '<body pos=".7 0 0"><geom type="box" size=".1 .1 1"/></body>'
    (folder / "post.xml").write_text(f"<mujoco><worldbody>{post}</worldbody></mujoco>")
    x, _, _ = play(folder)
    depths = [
        Image.open(folder / f"rollout/depth_{step:04}.png").getpixel((42, 42)) for step in (0, 19)
    ]
    assert depths == pytest.approx(1000 * np.hypot(1, 0.3) * (0.6 - np.array([0, x[18]])), abs=2)


def test_failure_ends_an_episode(folder, tmp_path):
    change(folder, failure={"height": "tip", "below": 1}, reward={"height": "tip"})
    result = run_json("train", "--task", folder / "task.yaml", *briefly(frames=60), cwd=tmp_path)
    assert result["modes"]["train"]["return"] == pytest.approx(0.1)


def test_settings_apply_in_order_and_each_to_its_own_key(folder):
    change(
        folder, action_repeat=5, settings={"episode_frames": 7, "n_step": 2}, quick={"N-step": 4}
    )
    names = "action_repeat", "depth_centre", "episode_frames", "long_episode_every", "n_step"
    for preset, n_step in (("paper", 2), ("quick", 4)):
        keys = run_json("list", "--keys", "--task", folder / "task.yaml", "--preset", preset)[
            "keys"
        ]
        assert [keys[name]["value"] for name in names] == [5, 0.9, 7, 0, n_step]


def test_a_file_as_people_save_it_gives_the_same_rewards(folder):
    _, expected, _ = play(folder)
    typed = TASK.replace("horizon: 20", "Horizon: 2e1").replace("actuators,", "ACTUATORS,")
    for text in ("\ufeff" + typed.replace("\n", "\r\n"), "---\n" + typed.replace("\n", "\r")):
        (folder / "task.yaml").write_bytes(text.encode())
        (folder / "scene.xml").write_bytes(("\ufeff" + SCENE.replace("\n", "\r\n")).encode())
        assert (play(folder)[1] == expected).all()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"scene": "absent.xml"}, "absent.xml"),
        ({"camera": "tpo"}, "camera: unknown camera 'tpo'"),
        ({"camera": {"position": [0, 0, 1], "look_at": [0, 0, 0]}}, "looks along 'up'"),
        ({"horizn": 1}, "did you mean 'horizon'?"),
        ({"horizon": None}, "horizon: it is missing"),
        ({"horizon": 1e5, "action_repeat": 1}, "lower episode_frames"),
        ({"control_rate": 30}, "whole number of the scene's time steps"),
        ({"reward": {"height": "Tip"}}, "did you mean 'tip'?"),
        ({"reward": {"height": "tip", "joint": "rail"}}, "exactly one of"),
        ({"success": {"contact": ["slider", "goal"]}}, "goal has no geom that can touch"),
        ({"success": {"height": "tip"}}, "needs 'above' or 'below'"),
        ({"controller": {"type": "operational_space", "joints": "rail", "site": "hand"}}, "'hand'"),
        ({"gripper": {"actuators": "servo", "open": 0, "closed": 1}}, "driven twice"),
        ({"reset": {"bodies": {"slider": {"x": 1}}}}, "no free joint"),
        ({"reset": {"joints": {"rail": [1, 0]}}}, "lower end"),
        ({"attach": {"file": "scene.xml", "to": "nowhere"}}, "no site or body 'nowhere'"),
        ({"quick": {"discount": 2}}, "discount: 2 is out of range"),
    ],
)
def test_a_wrong_task_file_is_refused_by_name(keys, words, folder):
    change(folder, **keys)
    assert_refused(folder, ["train", "--task", "task.yaml"], words)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Wedge.obj", "Gone.obj", "parts/Gone.obj"),
        ("</mujoco>", "", "scene.xml"),
        ('<light pos="0 0 2"/>', '<light name="bulb" type="point"/>', "light 'bulb'"),
        ('name="top"', 'name="top" projection="orthographic"', "orthographic"),
        (
            "<worldbody>",
            '<asset><hfield name="h" nrow="2" ncol="2" size="1 1 1 1"/></asset>'
            '<worldbody><geom name="hills" type="hfield" hfield="h"/>',
            "a height field (geom 'hills')",
        ),
    ],
)
def test_a_wrong_scene_is_refused_by_name(old, new, words, folder):
    (folder / "scene.xml").write_text(SCENE.replace(old, new))
    assert_refused(folder, ["train", "--task", "task.yaml"], words)


def test_a_run_resumes_if_the_files_have_moved_and_not_if_they_have_changed(folder, tmp_path):
    first = run_json("train", "--task", "mine/task.yaml", *briefly(), cwd=tmp_path)
    assert first["proprioception"]
    folder.rename(tmp_path / "moved")
    again = ["train", "--task", "moved/task.yaml", *briefly(frames=400)]
    assert run_json(*again, cwd=tmp_path)["frames"] == 400
    (tmp_path / "moved/parts/Wedge.obj").write_text(WEDGE.replace(".1", ".2"))
    assert_refused(tmp_path, again, "has changed")
    shutil.rmtree(tmp_path / "moved")
    run = "runs/task-deguv-quick-seed1"
    assert len(run_json("eval", run, "--modes", "all", cwd=tmp_path)["modes"]) == 8


def test_actors_get_the_files_from_the_learner(folder, tmp_path, start):
    listen = "--listen=127.0.0.1:0"
    shard = start("replay", listen, "--dir", tmp_path / "shard").says(r"listening on (\S+)\n")
    place = "--replay", shard, "--run-dir", tmp_path / "run", "--json"
    learner = start("learner", listen, "--task", folder / "task.yaml", *briefly(), *place)
    address = learner.says(r"listening on (\S+)\n")
    shutil.rmtree(folder)
    actor = start("actor", "--learner", address)
    assert json.loads(learner.finish())["frames"] == 300
    assert wait_until(lambda: actor.popen.poll() is not None)
    assert actor.popen.returncode == 0
