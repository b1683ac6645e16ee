"""The C++ update against plain PyTorch, on the same weights, batches and draws."""

import os
import subprocess
from collections import defaultdict
from statistics import median

import pytest
import torch
import yaml
from safetensors.torch import load_file

from deguv_reference.agent import Agent
from deguv_reference.augmentations import ORDER, ViewDraws
from deguv_reference.batch import Batch, Draws, Observation
from deguv_reference.layers import from_deguv
from deguv_reference.settings import load_settings
from program import ALGORITHMS, BUILD, DEGUV, HAS_BF16, settings

PAPER = {"preset": "paper", "batch_size": 6}
SMALL_PAPER = PAPER | {"image_size": 26}
AS_PRINTED = {"target_encoder_rate": 0.05, "augment_next": True, "mask_twice": True}
AS_PRINTED |= {"infonce_query": "clean", "infonce_negatives": "one_step"}
AUTHORS = {"preset": "authors", "batch_size": 6, "hidden_sizes": [64, 64], "soda_batch_size": 8}
ROBOSUITE = AUTHORS | {"image_size": 28, "noise_transitions": 2100, "masker_starts_grey": True}
WALKER = AUTHORS | {"task": "dmc/walker-walk", "image_size": 48}
CROPPED = {name: {"image_size": 64} for name in ("rad", "soda", "curl")}
CASES = {
    "quick": {},
    "paper": PAPER,
    "small paper": SMALL_PAPER,
    "small paper, odd batch, clipped": SMALL_PAPER | {"batch_size": 5, "gradient_clip": 0.05},
    "quick, masked first": {"mask_first": True, "colour_offset": 0, "infonce_own_negative": False},
    "wrapped depth": {"depth_encoding": "wrapped", "frame_stack": 2, "image_size": 21},
    "as printed": SMALL_PAPER | AS_PRINTED,
    "depth as a channel": {"encoder_input": "colour_and_depth", "frame_stack": 2},
    "depth alone": {"encoder_input": "depth"},
    "conv, after the mask": {"strong_augmentation": "conv", "mask_first": True},
    "conv, before it": {"strong_augmentation": "conv", "algorithm": "madi"},
    "splice": WALKER | {"algorithm": "madi", "strong_augmentation": "splice"},
    "colour mask first": {"algorithm": "madi", "mask_first": True, "critic_streams": "augmented"},
    "vit": WALKER | {"algorithm": "madi", "encoder": "vit", "image_size": 24, "vit_blocks": 2},
    "vit in pieces": {"algorithm": "svea", "encoder": "vit", "batch_size": 24},
    "spatial softmax": WALKER
    | {"task": "ur5/VisualReacher", "algorithm": "madi", "image_size": 58},
    "masked sgqn, joined": {
        "auxiliary_loss": "sgqn",
        "auxiliary_own_step": False,
        "image_size": 22,
    },
    **{
        f"{name}, robosuite": ROBOSUITE | {"algorithm": name}
        for name in ("deguv", "madi", "sgqn", "curl", "drqv2")
    },
    "svea, robosuite": ROBOSUITE | {"algorithm": "svea", "image_size": 48},
    **{
        f"{name}, dmc": WALKER | {"algorithm": name} | CROPPED.get(name, {})
        for name in ALGORITHMS
        if name != "drqv2"
    },
}


def section(record, prefix):
    return {name[len(prefix) :]: value for name, value in record.items() if name.startswith(prefix)}


def relative_error(ours, theirs):
    return float((ours - theirs).norm() / theirs.norm().clamp_min(1e-12))


def read_input(given):
    seen = (
        Observation(**section(given, f"{time}/")) for time in ("now", "next", "one_step", "other")
    )
    numbers = (given[name] for name in ("state", "next_state", "action", "reward", "discount"))
    forks = [section(given, f"draws/{fork}/") for fork in ("critic", "next", "auxiliary", "second")]
    views = (ViewDraws(**fork, contrast_first=bool(fork["strong"][ORDER] < 0.5)) for fork in forks)
    return Batch(*seen, *numbers), Draws(*views, given["noise"], given["fill"])


def load_moments(agent, state):
    """Only the convolutions' are recorded. The others' accumulate on their own, and are checked."""
    for name, optimiser in agent.optimisers.items():
        for ours, theirs in ("mean", "exp_avg"), ("square", "exp_avg_sq"):
            for key, moment in from_deguv(section(state, f"adam/{name}/{ours}/")).items():
                if moments := optimiser.state.get(agent.groups[name][key]):
                    moments[theirs].copy_(moment)


def replay_updates(values, tmp_path, environment=None):
    """Yields, for each recorded update, the reference after making it, and the record of it."""
    values = {"overlay_images": 8, "precision": "fp32"} | values
    path = tmp_path / "record.safetensors"
    command = [BUILD / "record_updates", path, yaml.safe_dump(values)]
    subprocess.run(command, check=True, env=os.environ | (environment or {}))
    record = load_file(path)
    sizes = record["0/input/state"].shape[1], record["0/input/action"].shape[1]
    agent = Agent(load_settings(DEGUV, settings(**values)), *sizes, record["overlays"])
    for update in range(5):
        # Each update starts from our state, so that one's rounding is not charged to the next.
        before = section(record, f"{update}/before/")
        weights = from_deguv(before)
        agent.load_state_dict({name: weights[name] for name in agent.state_dict()})
        load_moments(agent, before)
        agent.gradients, agent.losses = {}, {}
        agent.update(*read_input(section(record, f"{update}/input/")))
        yield agent, section(record, f"{update}/")


def check_fp32(values, tmp_path, environment=None):
    gradient_errors, step_errors, sound = defaultdict(list), defaultdict(list), {}
    for agent, ours in replay_updates(values, tmp_path, environment):
        for name, loss in agent.losses.items():
            assert ours[f"statistic/{name}_loss"].item() == pytest.approx(loss.item(), 1e-3, 1e-5)
        gradients = from_deguv(section(ours, "gradient/"))
        for name, gradient in agent.gradients.items():
            # A softmax or a BatchNorm cancels a constant before it. That bias's gradient is then
            # mere rounding, which Adam's step magnifies.
            key = name.split("/")[1]
            scale = agent.gradients.get(name.replace(".bias", ".weight"), gradient).abs().max()
            assert scale > 0, name
            sound[key] = sound.get(key, True) & (
                gradient.abs() >= 1e-4 * scale * key.endswith(".bias")
            )
            error = (gradients[name] - gradient).norm() / (
                gradient.norm() if sound[key].any() else scale
            )
            gradient_errors[name].append(float(error))
        before, after = (from_deguv(section(ours, f"{time}/")) for time in ("before", "after"))
        for name, weight in agent.state_dict().items():
            if weight.equal(before[name]):
                assert after[name].equal(weight), name
            else:
                steps = ((end - before[name]) * sound.get(name, 1) for end in (after[name], weight))
                step_errors[name].append(relative_error(*steps))

    # Gradients agree to about 1e-6, unless rounding puts a ReLU on different sides of zero. Among
    # the millions of ReLUs at 84 x 84 that happens in most updates, and Adam's step can magnify
    # it, so the same networks are held to the strict bounds on small pictures.
    typical, typical_step = (0.02, 0.2) if values == PAPER else (1e-4, 0.03)
    for name, errors in gradient_errors.items():
        assert median(errors) < typical, name
        assert max(errors) < 0.1, name
    for name, errors in step_errors.items():
        assert median(errors) < typical_step, name
    trained = {name for name, weight in agent.named_parameters() if weight.requires_grad}
    assert {name.split("/")[1] for name in gradient_errors} == trained


@pytest.mark.parametrize("case", CASES)
def test_losses_gradients_and_steps_match(case, tmp_path):
    check_fp32(CASES[case], tmp_path)


@pytest.mark.parametrize("case", ["quick", "small paper"])
def test_they_match_with_only_avx2(case, tmp_path):
    check_fp32(CASES[case], tmp_path, {"ATEN_CPU_CAPABILITY": "avx2"})


@pytest.mark.skipif(not HAS_BF16, reason="this CPU has no bfloat16 instructions")
@pytest.mark.parametrize("case", ["quick", "paper"])
def test_bf16_points_the_same_way(case, tmp_path):
    errors = defaultdict(list)
    for agent, ours in replay_updates(CASES[case] | {"precision": "bf16"}, tmp_path):
        for name, loss in agent.losses.items():
            assert ours[f"statistic/{name}_loss"].item() == pytest.approx(loss.item(), 0.05, 0.05)
        gradients = from_deguv(section(ours, "gradient/"))
        for optimiser in {name.split("/")[0] for name in agent.gradients}:
            names = [name for name in agent.gradients if name.startswith(f"{optimiser}/")]
            a, b = (
                torch.cat([g[n].flatten() for n in names]) for g in (gradients, agent.gradients)
            )
            errors[optimiser].append(relative_error(a, b))
    assert max(map(median, errors.values())) < 0.2, errors
