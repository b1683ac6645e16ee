"""Counts an update's arithmetic, and measures this machine's fastest convolution. Prints JSON."""

import functools
import json

import torch
from torch.utils.flop_counter import FlopCounterMode

from torch_update import make_pair, parse, timed

# Channels, side and batch: from what fits a core's cache to what fills a GPU.
SHAPES = {"cpu": [(32, 41, 16), (64, 30, 8), (128, 30, 4)], "cuda": [(32, 41, 512), (256, 32, 256)]}


def main() -> None:
    arguments = parse(__doc__)
    kind = torch.bfloat16 if arguments.bf16 else torch.float32
    arguments.seconds = 1
    rates = []
    for channels, side, batch in SHAPES[arguments.device]:
        pictures, weight = (
            torch.randn(shape).to(arguments.device, kind, memory_format=torch.channels_last)
            for shape in [(batch, channels, side, side), (channels, channels, 3, 3)]
        )
        flop = 2 * weight.numel() * batch * (side - 2) ** 2
        rates.append(flop * timed(functools.partial(torch.conv2d, pictures, weight), arguments))

    with torch.device("meta"):  # Shapes alone.
        pair = make_pair(arguments)
    with FlopCounterMode(display=False) as counter:
        pair()
    flop_per_update = counter.get_total_flops() / 2
    print(json.dumps({"flop_per_update": flop_per_update, "ceiling_flop_rate": max(rates)}))


if __name__ == "__main__":
    main()
