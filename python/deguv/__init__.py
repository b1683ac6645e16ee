"""deguv's environments, policy client, replay reader and remote environments, from Python."""

from deguv._native import VERSION as __version__
from deguv.client import PolicyClient
from deguv.environments import Env, VectorEnv, make, make_vec, tasks
from deguv.exports import read_card
from deguv.remote import Offer, offer
from deguv.replay import Episode, read_replay

__all__ = [
    "Env",
    "Episode",
    "Offer",
    "PolicyClient",
    "VectorEnv",
    "__version__",
    "make",
    "make_vec",
    "offer",
    "read_card",
    "read_replay",
    "tasks",
]
