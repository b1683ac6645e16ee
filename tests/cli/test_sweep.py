"""`deguv sweep` on this machine."""

import json
import math
import signal
from collections import Counter

import pytest

from program import (
    ROOT,
    assert_refused,
    checkpoint,
    contents,
    rows,
    run,
    run_json,
    toy_file,
)


def planned(path, *arguments):
    return list(run_json("sweep", path, "--dry-run", "--no-estimate", *arguments)["runs"])


def test_it_estimates_resumes_and_skips_what_has_finished(tmp_path, start):
    path = toy_file(
        tmp_path, seed=[1, 2], algorithm=["deguv", "sac"], frames=1500, checkpoint_minutes=0.002
    )
    out = tmp_path / "out"
    plan = run_json(
        "sweep", path, "--out", out, "--dry-run", "--set", "algorithm=sac", cwd=tmp_path
    )
    assert 0.2 < plan["seconds"] < 60
    assert 1e6 < plan["bytes"] < 1e8
    assert not out.exists()

    command = "sweep", path, "--out", out, "--no-estimate"
    first = start(*command)
    stopped = out / planned(path)[1]
    first.says("(?s)run 2 of 4.*listening")
    assert "resumes" in first.finish(signal.SIGTERM)
    finished = contents(out / planned(path)[0])

    result = run(*command, "--jobs", 2, "--keep-replay")
    assert result.returncode == 0, result.stderr
    assert "3 runs to make" in result.stderr
    assert contents(out / planned(path)[0]) == finished
    assert checkpoint(stopped)[0]["epoch"] == 2
    assert [(out / name / "replay").exists() for name in planned(path)] == [False, True, True, True]
    assert "0 runs to make" in run(*command).stderr

    # A larger budget goes on from there, even without the replay.
    run_json(*command, "--set", "frames=1600", "--only", planned(path)[0])
    assert json.loads((out / planned(path)[0] / "summary.json").read_text())["frames"] == 1600
    run_json("report", out, "--out", tmp_path / "r.html")
    assert Counter(
        row["runs"] for row in rows(tmp_path / "r.csv") if row["measure"] == "return"
    ) == {"1": 2, "2": 1}


def test_a_run_that_fails_does_not_stop_the_others(tmp_path):
    path = toy_file(tmp_path, frames=20, overlay_folder=[str(tmp_path / "absent"), ""])
    result = run("sweep", path, "--no-estimate", cwd=tmp_path)
    assert result.returncode == 1
    assert "absent" in result.stderr
    assert "1 of 2 runs failed" in result.stderr
    assert len(list(tmp_path.glob("runs/sweep/*/summary.json"))) == 1


def test_lists_are_axes_and_names_do_not_change_as_they_grow(tmp_path):
    path = tmp_path / "grid.yaml"
    path.write_text("hidden_sizes: [8, 8]\ndiscount: 0.5\n")
    (name,) = planned(path)
    path.write_bytes(
        b"\xef\xbb\xbfHidden-Sizes: [[8, 8], [4]]\r\nDISCOUNT: [5e-1, 0.5]\r\nframes: 1e3\r\n"
        b"Variants:\r\n  - {}\r\n  - {algorithm: SVEA, seed: [2, 3]}\r\n"
    )
    assert len(planned(path)) == 6
    assert planned(path)[0] == name
    path.write_text("frames: [1e3, 2e3]\noverlay_folder: ['../$(a)', '../$[a]']\n")
    assert len(planned(path)) == 4
    assert not any(set(name) & set("/$([") for name in planned(path))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed: 1\nalgoritm: sac", "line 2: unknown key 'algoritm'; did you mean 'algorithm'?"),
        ("seed: []", "the list is empty"),
        ("seed: [1, two]", "not a number"),
        ("seed: 1\nSeed: 2", "given twice"),
        ("variants: [{variants: []}]", "unknown key"),
        ("algorithm: [svea, deguv]\nstrong_augmentation: none", "with algorithm=deguv"),
        ("- 1", "key: value"),
        (
            "".join(f"{key}: {list(range(1, 100))}\n" for key in ("seed", "n_step", "threads")),
            "more than 5000",
        ),
    ],
)
def test_a_bad_file_is_refused_before_any_run(text, words, tmp_path):
    (tmp_path / "grid.yaml").write_text(text)
    assert_refused(tmp_path, ["sweep", "grid.yaml"], words)


def test_every_task_has_every_algorithm_in_every_preset(tmp_path):
    listed = run_json("list")
    axes = {
        "task": [task["name"] for task in listed["tasks"]],
        "algorithm": listed["algorithms"],
        "preset": listed["presets"],
    }
    (tmp_path / "all.yaml").write_text(json.dumps(axes))
    assert len(planned(tmp_path / "all.yaml")) == math.prod(map(len, axes.values()))


def test_the_shipped_sweeps_cover_every_published_figure():
    names = [name for path in (ROOT / "sweeps").iterdir() for name in planned(path)]
    for row in rows(ROOT / "report/published.csv"):
        algorithm, _, more = row["method"].partition(" ")
        wanted = "-".join(
            filter(None, [row["task"].replace("/", "-"), algorithm, "authors", more, "seed3"])
        )
        assert wanted in names
