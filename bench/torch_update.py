"""Times the PyTorch version of the update, on a batch that is already in memory.

Prints one JSON object.
"""

import argparse
import json
from pathlib import Path

import torch

from deguv_reference import augmentations
from deguv_reference.agent import Agent, Batch, Draws, Observation
from deguv_reference.settings import load_settings
from timing import rate

LOSSES = ("td_target", "critic_loss", "actor_loss", "auxiliary_loss")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="deguv, for its presets")
    parser.add_argument("--preset", required=True)
    parser.add_argument("--tuned", action="store_true", help="channels-last, compiled, fused Adam")
    parser.add_argument("--bf16", action="store_true")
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

    overlays = colours(config.overlay_images)
    agent = Agent(config, arguments.states, arguments.actions, overlays, fused=arguments.tuned)
    if arguments.tuned:
        for layer in [*agent.masker.convolutions, *agent.encoder.convolutions]:
            layer.weight.data = layer.weight.data.to(memory_format=torch.channels_last)
        for name in LOSSES:
            cast = torch.autocast("cpu", torch.bfloat16, arguments.bf16)(getattr(agent, name))
            setattr(agent, name, torch.compile(cast, dynamic=False))
    action, reward = torch.rand(count, arguments.actions), torch.rand(count, 1)
    batch = Batch(observation(), observation(), action, reward, torch.full((count, 1), 0.9))

    def update() -> int:
        """Two updates: one with each order of the jitter and, under quick, one actor step."""
        for order in (0, 1):
            strong = torch.rand(count, augmentations.DRAWS)
            strong[0, augmentations.ORDER] = order
            noise = torch.randn(count, 2 * arguments.actions)
            agent.update(batch, Draws(torch.rand(count, 4), strong, noise))
        return 2

    print(json.dumps({"seconds_per_update": 1 / rate(update, arguments.seconds)}))


if __name__ == "__main__":
    main()
