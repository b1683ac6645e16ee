"""`deguv report`, on run directories made up here."""

import functools
import json
from collections import defaultdict
from html.parser import HTMLParser

import numpy as np
import pytest
import scipy.stats

from program import ROOT, assert_refused, rows, run_json

MODES = "train", "easy", "medium", "hard"
TABLE_II = {
    "drqv2": (0.670, 0.290, 0.273, 0.411),
    "curl": (0.892, 0.441, 0.343, 0.559),
    "sgqn": (0.755, 0.424, 0.308, 0.495),
    "svea": (0.830, 0.227, 0.236, 0.431),
    "madi": (0.797, 0.321, 0.252, 0.457),
}


@functools.cache
def whole(task, algorithm, preset):
    listed = run_json(
        "list", "--keys", "--task", task, "--algorithm", algorithm, "--preset", preset
    )
    return {key: row["value"] for key, row in listed["keys"].items()}


def make_run(folder, returns, played=1e9, success=None, **config):
    """With no `returns`, it has not finished."""
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text(json.dumps(config))
    (folder / "training.csv").write_text("frames,seconds,episode_return\n10,6,1\n30,18,\n")
    (folder / "evaluation.csv").write_text("frames,train_return\n10,4\n20,9\n20,7\n30,")
    if returns:
        modes = {mode: {"return": value, "success": success} for mode, value in returns.items()}
        summary = {"frames": played, "wall_seconds": 18, "modes": modes}
        (folder / "summary.json").write_text(json.dumps(summary))


def report(tmp_path):
    run_json("report", tmp_path / "runs", "--out", tmp_path / "r.html")
    keys = "task", "measure", "method", "source", "mode"
    return {tuple(row[key] for key in keys): row for row in rows(tmp_path / "r.csv")}


def test_the_statistics_are_scipys(tmp_path):
    random = np.random.default_rng(1)
    tasks = "robosuite/Lift", "robosuite/LiftRed", "robosuite/NutAssemblyRound"
    scores = {"deguv": random.normal(300, 60, (3, 7)), "svea": random.gamma(4, 60, (3, 3))}
    for algorithm, table in scores.items():
        for (task, seed), value in np.ndenumerate(table):
            folder = tmp_path / f"runs/{algorithm}{task}{seed}"
            make_run(
                folder, {"train": value}, **whole(tasks[task], algorithm, "quick") | {"seed": seed}
            )
    figures = report(tmp_path)

    for algorithm, table in scores.items():
        method = f"{algorithm}, quick"
        for task, values in zip(tasks, table, strict=True):
            row = figures[task, "return", method, "finished", "train"]
            assert float(row["value"]) == pytest.approx(values.mean())
            assert float(row["spread"]) == pytest.approx(scipy.stats.sem(values))

        def iqm(*by_task, axis=-1):
            return scipy.stats.trim_mean(np.concatenate(by_task, axis), 0.25, axis)

        row = figures["robosuite, 3 tasks", "iqm", method, "finished", "train"]
        assert float(row["value"]) == pytest.approx(iqm(*table))
        low, high = scipy.stats.bootstrap(
            table, iqm, n_resamples=50_000, method="percentile", rng=random
        ).confidence_interval
        assert [float(row["low"]), float(row["high"])] == pytest.approx(
            [low, high], abs=0.03 * (high - low)
        )

    tests = rows(tmp_path / "r-welch.csv")
    for row, a, b in zip(tests, *scores.values(), strict=True):
        expected = scipy.stats.ttest_ind(a, b, equal_var=False)
        found = [float(row[key]) for key in ("t", "degrees_of_freedom", "p")]
        assert found == pytest.approx([expected.statistic, expected.df, expected.pvalue])


def test_the_deguv_papers_table_i_gives_its_table_ii(tmp_path):
    returns = defaultdict(dict)
    for row in rows(ROOT / "report/published.csv"):
        if row["source"] == "DeGuV Table I":
            returns[row["task"], row["method"]][row["mode"]] = float(row["mean"])
    for i, ((task, algorithm), values) in enumerate(returns.items()):
        make_run(tmp_path / f"runs/{i}", values, **whole(task, algorithm, "authors"))
    figures = report(tmp_path)
    for algorithm, expected in TABLE_II.items():
        for row in ((f"{algorithm}, authors", "finished"), (algorithm, "published")):
            cells = (
                figures["robosuite, 4 tasks", "retention", *row, mode]
                for mode in (*MODES[1:], "mean")
            )
            assert [float(cell["value"]) for cell in cells] == pytest.approx(expected, abs=0.001)
    # The paper leaves out two of DeGuV's tasks, so it has no mean over four.
    assert not any(key[0].endswith("tasks") and key[2].startswith("deguv") for key in figures)


def test_a_method_that_has_not_learned_gets_no_retention(tmp_path):
    for algorithm, success in (("deguv", 0.1), ("svea", 0.09)):
        config = whole("robosuite/Lift", algorithm, "quick")
        make_run(tmp_path / "runs" / algorithm, {"train": 8, "easy": 6}, success=success, **config)
    kept = {
        method: float(row["value"])
        for (_, measure, method, source, _), row in report(tmp_path).items()
        if (measure, source) == ("retention", "finished")
    }
    assert kept == {"deguv, quick": 0.75}


def test_only_runs_of_one_configuration_are_pooled_and_only_if_they_have_finished(tmp_path):
    for name, value, config in [
        ("a", 10, {}),
        ("b", 20, {"seed": 2, "device": "cpu", "threads": 3}),
        ("c", 40, {"discount": 0.5}),
        ("d", 80, {"frames": 5000}),
        ("e", 160, {"appearances": "validation"}),
        ("f", 320, {"preset": "paper", "encoder": "vit"}),
        ("g", 640, {"preset": "paper", "encoder": "vit", "shift": 4}),
        ("h", 1280, {"played": 1000}),  # From before its budget was raised.
    ]:
        make_run(tmp_path / "runs" / name, {"train": value}, **config)
    make_run(tmp_path / "runs/i", None)
    (tmp_path / "runs/again").symlink_to("a")
    ours = {
        (method.removeprefix("deguv, "), source): (row["value"], row["runs"])
        for (_, measure, method, source, _), row in report(tmp_path).items()
        if measure == "return" and source != "published"
    }
    assert ours == {
        ("quick", "finished"): ("15", "2"),
        ("quick", "unfinished"): ("7", "2"),
        ("quick discount=0.5", "finished"): ("40", "1"),
        ("quick frames=5000", "finished"): ("80", "1"),
        ("quick appearances=validation", "finished"): ("160", "1"),
        ("paper encoder=vit", "finished"): ("320", "1"),
        ("paper encoder=vit shift=4", "finished"): ("640", "1"),
    }


class Text(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_what_users_named_stays_text(tmp_path):
    names = [
        "<script>alert(1)&lt;",
        '=HYPERLINK("x"),1',
        "@SUM(1)",
        "-1+1",
        "'><video src=x onerror=a>",
    ]
    folder = r"\input{x} 100% <iframe>"
    for seed, name in enumerate(names):
        make_run(tmp_path / "runs" / name, {"train": seed}, seed=seed, overlay_folder=folder)
    report(tmp_path)
    page = Text((tmp_path / "r.html").read_text())
    assert not page.tags & {"script", "video", "iframe", "link", "a"}
    assert all(name in page.text for name in [*names, folder])
    cells = [row["run"] for row in rows(tmp_path / "r-runs.csv")]
    assert cells == [("'" if name[0] in "=@-" else "") + name for name in names]
    assert r"\textbackslash{}input\{x\} 100\% \textless{}" in (tmp_path / "r.tex").read_text()


def test_bad_input_is_named_and_nothing_is_replaced(tmp_path):
    make_run(tmp_path / "run", {"train": 1})
    assert_refused(tmp_path, ["report", "absent"], "absent is neither a run directory")
    assert_refused(tmp_path, ["report", "run", "--out", "run/summary.json"], "must end in .html")
    assert_refused(
        tmp_path, ["report", "run", "--out", "run/training.html"], "is not from a report"
    )
    (tmp_path / "run/summary.json").write_text("{")
    assert_refused(tmp_path, ["report", "run"], "summary.json is not a run's summary")
