"""Times Reverb as `deguv bench replay` times a shard, on the same episodes. Prints JSON.

An item is a whole episode, as in deguv, so each picture is sent once. Reverb keeps it in memory
only, where a shard also syncs it to disk.
"""

import argparse
import itertools
import json
from pathlib import Path

import reverb
from safetensors.numpy import load_file

from isolation import raise_loopback
from timing import rate

FIELDS = ("colour", "depth", "actions", "rewards")
ROUND = 32  # Episodes between flushes.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=Path, required=True)
    for name in ("--seconds", "--capacity"):
        parser.add_argument(name, type=int, required=True)
    arguments = parser.parse_args()
    raise_loopback()
    saved = load_file(arguments.episodes)
    episodes = [
        [saved[f"{i}/{field}"] for field in FIELDS] for i in range(len(saved) // len(FIELDS))
    ]
    table = reverb.Table(
        "replay",
        sampler=reverb.selectors.Uniform(),
        remover=reverb.selectors.Fifo(),
        max_size=arguments.capacity // len(episodes[0][-1]),
        rate_limiter=reverb.rate_limiters.MinSize(1),
    )
    server = reverb.Server([table])
    client = reverb.Client(f"localhost:{server.port}")
    writer = client.trajectory_writer(num_keep_alive_refs=1)

    def insert() -> int:
        transitions = 0
        for episode in itertools.islice(itertools.cycle(episodes), ROUND):
            writer.append(episode)
            writer.create_item("replay", 1.0, [column[-1] for column in writer.history])
            transitions += len(episode[-1])
        writer.flush()
        return transitions

    def sample() -> int:
        items = client.sample("replay", ROUND, emit_timesteps=False)
        return sum(item.data[-1].size for item in items)

    result = {
        "insert_transitions_per_second": rate(insert, arguments.seconds),
        "sample_transitions_per_second": rate(sample, arguments.seconds),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
