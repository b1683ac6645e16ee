"""Every algorithm, through the cluster's roles."""

import json
import signal

import pytest

from program import ALGORITHMS, ROOT, checkpoint, rows, run_json, toy, wait_until

ANY_PORT = "127.0.0.1:0"
BLIND, LEARNED = (
    12,
    14,
)  # The best blind action returns about 9.3 in an episode, and 20 is the most.
CASES = {name: {"algorithm": name} for name in ALGORITHMS}
CASES["drqv2"]["noise_transitions"] = 1000  # So that the noise has fallen by the end.
CASES["the examples of parts"] = {"masker": "near", "auxiliary_loss": "reward"}


@pytest.mark.parametrize("case", CASES)
def test_it_stops_resumes_and_learns(case, tmp_path, start):
    folder = tmp_path / "run"
    shard = start("replay", "--listen", ANY_PORT, "--dir", folder / "replay")
    values = toy(task="toy/Spot", eval_every=500, final_episodes=40, **CASES[case])
    place = "--replay", shard.says(r"listening on (\S+)\n"), "--run-dir", folder
    command = "learner", *values, *place, "--frames", 3000, "--json"
    learner = start(*command, "--listen", ANY_PORT)
    address = learner.says(r"listening on (\S+)\n")
    workers = [start(role, "--learner", address) for role in ("actor", "evaluator")]
    wait_until(
        lambda: (
            "validation at 1000" in learner.log.read_text()
            or any(folder.glob("snapshots/queued/1000.*"))
        ),
        pause=0.01,
    )
    assert json.loads(learner.finish(signal.SIGTERM))["interrupted"]
    _, stopped = checkpoint(folder)

    summary = json.loads(start(*command, "--listen", address).finish())
    assert summary["modes"]["train"]["return"] > LEARNED
    # The actor's own episodes, of 5 steps, improve only if the weights reach it.
    assert float(rows(folder / "training.csv")[-1]["episode_return"]) > 0.8 * BLIND / 4
    scored = [int(row["frames"]) for row in rows(folder / "evaluation.csv")]
    assert sorted(scored) == list(range(500, 3001, 500))
    for name, weight in checkpoint(folder)[1].items():
        if name.startswith(("masker.", "auxiliary.", "soda")):
            assert (weight != stopped[name]).any(), name
    for role in [*workers, shard]:
        role.finish()
    assert run_json("export", folder)["largest_difference"] < 1e-4


@pytest.mark.parametrize("part", ["policy/maskers/near.cc", "learner/losses/reward.cc"])
def test_the_page_on_parts_shows_the_examples_as_they_are(part):
    assert (ROOT / part).read_text() in (ROOT / "docs/adding-a-part.md").read_text()
