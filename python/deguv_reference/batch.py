"""What an update is given."""

from dataclasses import dataclass

from torch import Tensor

from deguv_reference.augmentations import ViewDraws


@dataclass
class Observation:
    colour: Tensor  # uint8 [B, F, 3, H, W].
    depth: Tensor  # Millimetres [B, F, H, W].


@dataclass
class Batch:
    """Its pictures are not yet shifted."""

    now: Observation
    next: Observation
    one_step: Observation  # For InfoNCE as its paper prints it.
    other: Observation  # SODA's own batch.
    state: Tensor
    next_state: Tensor
    action: Tensor
    reward: Tensor
    discount: Tensor


@dataclass
class Draws:
    critic: ViewDraws  # The next state's shifts are among these too.
    next: ViewDraws
    auxiliary: ViewDraws
    second: ViewDraws  # For an auxiliary loss's second view.
    noise: Tensor  # Normal [B, 2A]: for the next action, then for the actor's.
    fill: Tensor  # One uniform number, for SGQN.
