"""Times the PyTorch version of the update, on a batch that is already in memory. Prints JSON."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import torch

from deguv_reference import augmentations
from deguv_reference.agent import Agent
from deguv_reference.batch import Batch, Draws, Observation
from deguv_reference.settings import load_settings
from timing import rate

LOSSES = ("td_target", "critic_loss", "actor_loss", "auxiliary_loss", "guided_value")
GPU_ROUND = 10  # Pairs of updates between waits for the GPU.


def parse(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", type=Path, required=True, help="deguv, for its presets")
    for name in ("--task", "--algorithm", "--preset", "--encoder"):
        parser.add_argument(name, required=True)
    parser.add_argument("--device", choices=["cpu", "cuda"], required=True)
    parser.add_argument("--tuned", action="store_true", help="channels-last, compiled, fused Adam")
    parser.add_argument("--bf16", action="store_true")
    for name in ("--seconds", "--threads", "--actions", "--states"):
        parser.add_argument(name, type=int, required=True)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.manual_seed(1)
    if arguments.device == "cuda":
        torch.backends.cudnn.benchmark = True
    return arguments


def make_pair(arguments: argparse.Namespace) -> Callable[[], None]:
    """Two updates: one with each order of the jitter, and every step that is made every second."""
    names = [
        f"--set={key}={vars(arguments)[key]}" for key in ("task", "algorithm", "preset", "encoder")
    ]
    config = load_settings(arguments.program, names)
    count, stack, size = config.batch_size, config.frame_stack, config.image_size
    most = max(count, config.soda_batch_size)

    def colours(*shape: int, side: int = size) -> torch.Tensor:
        return torch.randint(256, (*shape, 3, side, side), dtype=torch.uint8)

    def observation(rows: int) -> Observation:
        depth = torch.randint(400, 2000, (rows, stack, size, size), dtype=torch.int16)
        return Observation(colours(rows, stack), depth)

    margin = 2 * stack * config.overlay_speed * (config.strong_augmentation == "moving_overlay")
    overlays = colours(config.overlay_images, side=size + margin)
    agent = Agent(config, arguments.states, arguments.actions, overlays, fused=arguments.tuned)
    if arguments.tuned:
        for layer in agent.modules():
            if isinstance(layer, torch.nn.Conv2d):
                layer.weight.data = layer.weight.data.to(memory_format=torch.channels_last)
        cast = torch.autocast(arguments.device, torch.bfloat16, arguments.bf16, cache_enabled=False)
        for name in LOSSES:
            setattr(agent, name, torch.compile(cast(getattr(agent, name)), dynamic=False))
    now, later, soda = map(observation, (count, count, config.soda_batch_size))
    state, action = torch.rand(count, arguments.states), torch.rand(count, arguments.actions)
    batch = Batch(
        now,
        later,
        later,
        soda,
        state,
        state,
        action,
        torch.rand(count, 1),
        torch.full((count, 1), 0.9),
    )

    def pair() -> None:
        for contrast_first in (True, False):
            uniform = torch.rand(4, 3, most * augmentations.DRAWS, device=action.device)
            normal = torch.randn(most * 81, device=action.device)
            order = contrast_first and "jitter" in config.strong_augmentation
            critic, after, auxiliary, second = (
                augmentations.ViewDraws(shift, crop, strong, normal, order)
                for shift, crop, strong in uniform
            )
            noise = augmentations.take(normal, count, 2 * arguments.actions)
            agent.update(batch, Draws(critic, after, auxiliary, second, noise, uniform[0, 0, 0]))
        agent.losses.clear()  # They would keep autograd's nodes from one stream to the next.

    return pair


def record(work: Callable[[], None]) -> Callable[[], None]:
    """Rehearses `work`, and returns a CUDA graph of it."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()  # type: ignore[no-untyped-call]
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        work()
        work()
    with torch.cuda.graph(graph, stream=stream):
        work()
    return graph.replay


def timed(work: Callable[[], object], arguments: argparse.Namespace) -> float:
    """Calls per second."""

    def one_round() -> int:
        calls = GPU_ROUND if arguments.device == "cuda" else 1
        for _ in range(calls):
            work()
        if arguments.device == "cuda":
            torch.cuda.synchronize()
        return calls

    return rate(one_round, arguments.seconds)


def main() -> None:
    arguments = parse(__doc__)
    with torch.device(arguments.device):
        pair = make_pair(arguments)
    work = record(pair) if arguments.tuned and arguments.device == "cuda" else pair
    print(json.dumps({"seconds_per_update": 1 / (2 * timed(work, arguments))}))


if __name__ == "__main__":
    main()
