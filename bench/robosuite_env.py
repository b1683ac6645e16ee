"""Times a robosuite task as `deguv bench env` and `bench actor` time ours. Prints JSON."""

import argparse
import json
import os
from collections import deque
from pathlib import Path

import numpy as np
import torch

from deguv_reference.agent import Agent
from deguv_reference.networks import encode_depth
from deguv_reference.settings import load_settings
from timing import rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="deguv, for its paper preset")
    parser.add_argument("--task", default="Lift")
    parser.add_argument("--render", action="store_true", help="RGB-D once per decision, by OSMesa")
    parser.add_argument("--policy", action="store_true", help="act by PyTorch, not at random")
    parser.add_argument("--seconds", type=int, required=True)
    arguments = parser.parse_args()
    config = load_settings(arguments.program, ["--preset", "paper"])
    os.environ["MUJOCO_GL"] = "osmesa" if arguments.render else "disable"
    os.environ["LP_NUM_THREADS"] = "0"  # Mesa draws on the calling thread.
    import robosuite

    env = robosuite.make(
        arguments.task,
        robots=["Panda"] * (2 if arguments.task.startswith("TwoArm") else 1),
        controller_configs=robosuite.load_controller_config(default_controller="OSC_POSE"),
        reward_shaping=True,
        horizon=500,
        hard_reset=False,  # Its default compiles the model again at every reset.
        has_offscreen_renderer=arguments.render,
        use_camera_obs=False,
        use_object_obs=False,
    )
    random = np.random.default_rng(1)
    size = config.image_size
    agent = Agent(config, 0, env.action_dim, overlays=torch.empty(0))
    stack: deque[tuple[torch.Tensor, torch.Tensor]] = deque(maxlen=config.frame_stack)

    @torch.inference_mode()
    def decide() -> object:
        if arguments.render:
            colour, depth = env.sim.render(size, size, camera_name="agentview", depth=True)
        if not arguments.policy:
            return random.uniform(-1, 1, env.action_dim)
        stack.append((torch.from_numpy(colour).permute(2, 0, 1), 1000 * torch.from_numpy(depth)))
        stack.extend([stack[-1]] * (config.frame_stack - len(stack)))
        colours, depths = (torch.stack(pictures)[None] for pictures in zip(*stack, strict=True))
        view = colours / 255
        view = view * agent.masker(view, encode_depth(depths, config)) + config.input_offset
        noise = torch.randn(1, env.action_dim)
        return agent.actor(agent.encoder(view), torch.empty(1, 0), noise)[0][0].numpy()

    def play(frames: int = env.horizon) -> int:
        env.reset()
        for frame in range(frames):
            if frame % config.action_repeat == 0:
                action = decide()
            env.step(action)
        return frames

    print(json.dumps({"frames_per_second": rate(play, arguments.seconds, lambda: play(20))}))


if __name__ == "__main__":
    main()
