"""Times the PyTorch version of the update, on a batch that is already in memory. Prints JSON."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import torch

from deguv_reference import augmentations
from deguv_reference.agent import Agent, Batch, Draws, Observation
from deguv_reference.settings import load_settings
from timing import rate

LOSSES = ("td_target", "critic_loss", "actor_loss", "auxiliary_loss")
GPU_ROUND = 10  # Pairs of updates between waits for the GPU.


def parse(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", type=Path, required=True, help="deguv, for its presets")
    parser.add_argument("--preset", required=True)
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
    """Two updates: one with each order of the jitter and, under quick, one actor step."""
    config = load_settings(arguments.program, ["--preset", arguments.preset])
    count, stack, size = config.batch_size, config.frame_stack, config.image_size

    def colours(*shape: int) -> torch.Tensor:
        return torch.randint(256, (*shape, 3, size, size), dtype=torch.uint8)

    def observation() -> Observation:
        depth = torch.randint(400, 2000, (count, stack, size, size), dtype=torch.int16)
        return Observation(colours(count, stack), depth, torch.rand(count, arguments.states))

    overlays = colours(config.overlay_images)
    agent = Agent(config, arguments.states, arguments.actions, overlays, fused=arguments.tuned)
    if arguments.tuned:
        for layer in [*agent.masker.convolutions, *agent.encoder.convolutions]:
            layer.weight.data = layer.weight.data.to(memory_format=torch.channels_last)
        cast = torch.autocast(arguments.device, torch.bfloat16, arguments.bf16, cache_enabled=False)
        for name in LOSSES:
            setattr(agent, name, torch.compile(cast(getattr(agent, name)), dynamic=False))
    action, reward = torch.rand(count, arguments.actions), torch.rand(count, 1)
    batch = Batch(observation(), observation(), action, reward, torch.full((count, 1), 0.9))

    def pair() -> None:
        for contrast_first in (True, False):
            shifts = torch.rand(count, 4, device=action.device)
            strong = torch.rand(count, augmentations.DRAWS, device=action.device)
            noise = torch.randn(count, 2 * arguments.actions, device=action.device)
            agent.update(batch, Draws(shifts, strong, noise), contrast_first)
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
