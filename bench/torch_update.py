"""Times the PyTorch version of the update, on a batch that is already in memory.

Prints one JSON object.
"""

import argparse
import json
import time
from pathlib import Path

import torch

from deguv_reference import augmentations
from deguv_reference.agent import Agent, Batch, Draws, Observation
from deguv_reference.settings import load_settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="deguv, for its presets")
    parser.add_argument("--preset", required=True)
    for name in ("--seconds", "--threads", "--actions", "--states"):
        parser.add_argument(name, type=int, required=True)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.manual_seed(1)
    config = load_settings(arguments.program, ["--preset", arguments.preset])
    count, stack, size = config.batch_size, config.frame_stack, config.image_size

    def colours(*shape: int) -> torch.Tensor:
        return torch.randint(256, (*shape, 3, size, size), dtype=torch.uint8)

    def observation() -> Observation:
        depth = torch.randint(400, 2000, (count, stack, size, size), dtype=torch.int16)
        return Observation(colours(count, stack), depth, torch.rand(count, arguments.states))

    agent = Agent(config, arguments.states, arguments.actions, colours(config.overlay_images))
    action, reward = torch.rand(count, arguments.actions), torch.rand(count, 1)
    batch = Batch(observation(), observation(), action, reward, torch.full((count, 1), 0.9))

    def update() -> int:
        for _ in range(config.actor_every):
            uniform = torch.rand(count, 4), torch.rand(count, augmentations.DRAWS)
            agent.update(batch, Draws(*uniform, torch.randn(count, 2 * arguments.actions)))
        return int(config.actor_every)

    update()
    start, updates = time.perf_counter(), 0
    while time.perf_counter() - start < arguments.seconds:
        updates += update()
    print(json.dumps({"seconds_per_update": (time.perf_counter() - start) / updates}))


if __name__ == "__main__":
    main()
