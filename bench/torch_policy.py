"""Times a policy's answer in eager PyTorch on one thread, as `deguv bench serve` times ours."""

import argparse
import json
from collections import deque
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from deguv import make, read_card
from deguv_reference.layers import from_deguv
from deguv_reference.networks import Actor, Encoder, Masker, encode_depth
from deguv_reference.settings import load_settings
from timing import rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--run", type=Path, required=True, help="with policy.onnx and .safetensors")
    parser.add_argument("--keep-masks", action="store_true", help="mask only the newest picture")
    parser.add_argument("--seconds", type=int, required=True)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    config = load_settings(arguments.program, ["--config", str(arguments.run / "config.yaml")])
    actions = sum(
        part["size"] for part in read_card(arguments.run / "policy.onnx")["rig"]["actions"]
    )
    seen, _ = make(arguments.run / "policy.onnx").reset(seed=1)
    state = torch.from_numpy(seen.get("commands", np.empty(0, np.float32)))[None]
    masker, encoder = Masker(config), Encoder(config)
    actor = Actor(config, encoder.size, state.shape[1], actions)
    networks = torch.nn.ModuleDict({"masker": masker, "encoder": encoder, "actor": actor})
    weights = safetensors.torch.load_file(arguments.run / "policy.safetensors")
    networks.load_state_dict(from_deguv(weights))
    count = 1 if arguments.keep_masks else config.frame_stack
    views: deque[torch.Tensor] = deque(maxlen=config.frame_stack // count)

    @torch.inference_mode()
    def answer() -> int:
        colour = torch.from_numpy(seen["colour"][None, -count:]).permute(0, 1, 4, 2, 3) / 255
        depth = encode_depth(torch.from_numpy(seen["depth"][None, -count:]).int(), config)
        view = (colour + config.colour_offset) * masker(colour, depth) + config.input_offset
        views.extend([view] * (1 if views else config.frame_stack))
        actor(encoder(torch.cat(list(views), 1)), state, torch.zeros(1, actions))[0].numpy()
        return 1

    print(json.dumps({"actions_per_second": rate(answer, arguments.seconds)}))


if __name__ == "__main__":
    main()
