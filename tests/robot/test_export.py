import json
import re
import shutil
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
import safetensors.numpy

import deguv
from program import DEGUV, ROOT, assert_refused, checkpoint, run_json, toy, trained_past


def test_the_file_is_standard_onnx_and_says_how_to_use_it(lift):
    onnx.checker.check_model(lift / "policy.onnx", full_check=True)
    session = onnxruntime.InferenceSession(lift / "policy.onnx")
    assert {port.name: (port.type, port.shape) for port in session.get_inputs()} == {
        "colour": ("tensor(uint8)", [2, 32, 32, 3]),
        "depth": ("tensor(uint16)", [2, 32, 32]),
        "commands": ("tensor(float)", [5]),
    }
    assert [(o.name, o.shape) for o in session.get_outputs()] == [
        ("action", [4]),
        ("mask", [2, 32, 32]),
    ]
    card = json.loads(session.get_modelmeta().custom_metadata_map["deguv.card"])
    assert card == deguv.read_card(lift / "policy.onnx")
    assert (card["run"]["task"], card["run"]["frames"]) == ("robosuite/Lift", 300)
    rig = card["rig"]
    assert (rig["control_rate"], rig["camera"]["vertical_fov"]) == (pytest.approx(20), 45)
    assert rig["camera"]["position"] == pytest.approx([0.5, 0, 1.35])
    shift, gripper = rig["actions"]
    assert (shift["kind"], shift["step"], gripper["kind"]) == ("shift", 0.05, "gripper")
    assert 0.15 < shift["speed"] / (20 * shift["step"]) < 0.35  # The share that the hand covers.


def test_eval_scores_the_file_as_it_scores_the_run(tmp_path):
    run_json(
        "train", "--run-dir", tmp_path, "--frames", 1500, *toy(precision="fp32", frame_stack=3)
    )
    run_json("export", tmp_path, "--safetensors", tmp_path / "weights.safetensors")
    ran, filed = (run_json("eval", path)["modes"] for path in (tmp_path, tmp_path / "policy.onnx"))
    for mode, scores in ran.items():
        assert filed[mode]["return"] == pytest.approx(scores["return"], abs=1e-3)
    _, tensors = checkpoint(tmp_path)
    weights = safetensors.numpy.load_file(tmp_path / "weights.safetensors")
    assert len(weights) == sum(name.startswith("evaluation/") for name in tensors)
    assert all(np.array_equal(tensors[f"evaluation/{name}"], w) for name, w in weights.items())


def test_a_run_in_progress_is_exported_to_standard_output(tmp_path, start):
    learner = start(
        "train", "--run-dir", tmp_path / "run", "--frames=1e7", *toy(checkpoint_minutes=0.005)
    )
    trained_past(tmp_path / "run", 0)
    written = subprocess.check_output([DEGUV, "export", tmp_path / "run", "--out", "-", "--json"])
    (tmp_path / "a.ONNX").write_bytes(written)
    assert deguv.read_card(tmp_path / "a.ONNX")["run"]["updates"] > 0
    assert learner.popen.poll() is None


def test_the_readmes_example_scores_as_eval_does(lift, tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    shutil.copy(lift / "policy.onnx", tmp_path / "lift.onnx")
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    scores = run_json("eval", lift, "--modes=hard", "--episodes=4")["modes"]["hard"]
    assert float(printed) == pytest.approx(scores["return"], abs=max(2, 5 * scores["return_std"]))


def edited(path, **metadata):
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {p.key: p.value for p in model.metadata_props} | metadata)
    return model.SerializeToString()


def test_bad_files_are_refused_by_their_cause(lift, tmp_path):
    path = lift / "policy.onnx"
    good = path.read_bytes()
    middle = len(good) // 2
    foreign = onnx.helper.make_model(onnx.helper.make_graph([], "other", [], []))
    for data, words in [
        (b"", "not an ONNX file"),
        ((lift / "config.yaml").read_bytes(), "not an ONNX file"),
        (foreign.SerializeToString(), "`deguv export` did not write"),
        (good[:middle], "damaged"),
        (good[:middle] + b"\xff" * 4 + good[middle + 4 :], "damaged"),
        (edited(path, **{"deguv.format_version": "2"}), "format version 2"),
    ]:
        (tmp_path / "bad.onnx").write_bytes(data)
        for command in ("eval", "serve", "ros"):
            assert_refused(tmp_path, [command, "bad.onnx"], words)
        with pytest.raises(ValueError, match=words):
            deguv.read_card(tmp_path / "bad.onnx")
    (tmp_path / "noted.onnx").write_bytes(edited(path, note="a user's own"))
    assert deguv.read_card(tmp_path / "noted.onnx") == deguv.read_card(path)


def test_a_slip_overwrites_nothing_of_the_run(lift):
    latest = "checkpoints/latest.safetensors"
    assert_refused(lift, ["export", ".", "--out", latest], "must end in .onnx")
    assert_refused(lift, ["export", ".", "--safetensors", latest], "is a checkpoint")
    assert_refused(lift, ["export", "replay"], "not a run directory")
