import threading

import pytest

import workspace
from environments import package_specs
from gpu import choose


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "HOME", tmp_path / "home")


@pytest.mark.parametrize(
    ("report", "build", "words"),
    [
        ("", "cpu", "no working NVIDIA"),
        ("NVIDIA-SMI has failed", "cpu", "no working NVIDIA"),
        ("NVIDIA A100, 535.104.05, 8.0\n", "cpu", "driver is 535"),
        ("Tesla V100, 580.65.06, 7.0\n", "cpu", "compute capability 7.0"),
        ("NVIDIA H100 80GB HBM3, 580.65.06, 9.0\r\n", "cuda", "H100"),
    ],
)
def test_the_build_suits_the_card(report, build, words):
    assert choose(report)[0] == build
    assert words in choose(report)[1]


def test_the_cuda_environment_replaces_libtorch():
    assert [s for s in package_specs("cuda") if "libtorch" in s] == ["libtorch=2.10.0=cuda130_mkl*"]


def test_a_step_is_redone_only_if_it_was_interrupted_or_has_changed():
    made = []

    def interrupted(folder):
        (folder / "half").mkdir(parents=True)
        raise KeyboardInterrupt

    def make(folder):
        folder.mkdir()
        made.append(folder)

    with pytest.raises(KeyboardInterrupt), workspace.Workspace() as work:
        work.ensure("step", "a", interrupted)
    for recipe, times in [("a", 1), ("a", 1), ("b", 2)]:
        with workspace.Workspace() as work:
            assert not (work.ensure("step", recipe, make) / "half").exists()
        assert len(made) == times


def test_a_second_call_waits_for_the_first():
    entered = threading.Event()

    def second():
        with workspace.Workspace():
            entered.set()

    with workspace.Workspace():
        threading.Thread(target=second).start()
        assert not entered.wait(0.3)
    assert entered.wait(10)
