"""The update, step by step, in eager PyTorch."""

import copy
import math
from dataclasses import dataclass
from types import SimpleNamespace

import torch
from torch import Tensor, nn
from torch.nn import functional

from deguv_reference import augmentations
from deguv_reference.networks import Actor, Critic, Encoder, Masker


@dataclass
class Observation:
    colour: Tensor  # uint8 [B, F, 3, H, W].
    depth: Tensor  # Millimetres [B, F, H, W].
    state: Tensor


@dataclass
class Batch:
    now: Observation
    next: Observation
    action: Tensor
    reward: Tensor
    discount: Tensor


@dataclass
class Draws:
    shifts: Tensor  # Uniform [B, 4]: rows and columns now, then next.
    augmentation: Tensor  # Uniform [B, augmentations.DRAWS].
    noise: Tensor  # Normal [B, 2A]: for the next action, then for the actor's.


def info_nce(query: Tensor, positive: Tensor, negatives: Tensor, config: SimpleNamespace) -> Tensor:
    query, positive, negatives = (functional.normalize(x) for x in (query, positive, negatives))
    similarities = query @ negatives.T
    if not config.infonce_own_negative:
        own = torch.eye(len(query), dtype=torch.bool, device=query.device)
        similarities = similarities.masked_fill(own, -math.inf)
    logits = torch.cat([(query * positive).sum(1, keepdim=True), similarities], 1)
    labels = torch.zeros(len(query), dtype=torch.long, device=query.device)
    return functional.cross_entropy(logits / config.infonce_temperature, labels)


class Agent(nn.Module):
    def __init__(
        self,
        config: SimpleNamespace,
        states: int,
        actions: int,
        overlays: Tensor,
        fused: bool = False,
    ) -> None:
        super().__init__()
        self.config = config
        self.overlays = overlays
        self.masker = Masker(config)
        self.encoder = Encoder(config)
        self.actor = Actor(config, self.encoder.size, states, actions)
        self.critic = Critic(config, self.encoder.size, states, actions)
        self.target_critic = copy.deepcopy(self.critic).requires_grad_(False)
        self.temperature = nn.ParameterDict(
            {"log_alpha": torch.tensor([math.log(config.initial_temperature)])}
        )
        self.updates = 0
        self.losses: dict[str, Tensor] = {}
        # Of the last step, before clipping, as "optimiser/parameter". None keeps no record.
        self.gradients: dict[str, Tensor] | None = None

        rates = {
            "masker": config.masker_learning_rate,
            "encoder": config.learning_rate,
            "critic": config.learning_rate,
            "actor": config.learning_rate,
            "temperature": config.temperature_learning_rate,
            "auxiliary": config.auxiliary_learning_rate,
        }
        owners = {name: "encoder" if name == "auxiliary" else name for name in rates}
        self.groups = {
            name: group
            for name, owner in owners.items()
            if (group := dict(self.get_submodule(owner).named_parameters(owner)))
        }
        self.optimisers = {
            name: torch.optim.Adam(
                group.values(),
                rates[name],
                (0.5 if name == "temperature" else 0.9, 0.999),
                fused=fused,
                capturable=fused and overlays.is_cuda,
            )
            for name, group in self.groups.items()
        }

    def minimise(self, loss: Tensor, names: list[str], clip: float = 0) -> None:
        groups = {name: self.groups[name] for name in names if name in self.groups}
        for name in groups:
            self.optimisers[name].zero_grad()
        torch.autograd.backward(loss)
        for name, group in groups.items():
            for key, parameter in group.items():
                if self.gradients is not None and parameter.grad is not None:
                    self.gradients[f"{name}/{key}"] = parameter.grad.clone()
            if clip > 0:
                nn.utils.clip_grad_norm_(group.values(), clip)
            self.optimisers[name].step()

    def shifted(self, seen: Observation, draws: Tensor) -> Observation:
        colour, depth = (
            augmentations.shift(x, draws, self.config.shift) for x in (seen.colour, seen.depth)
        )
        return Observation(colour, depth, seen.state)

    def views(
        self, seen: Observation, draws: Tensor | None = None, contrast_first: bool = False
    ) -> list[Tensor]:
        """The encoder's clean input and, given draws, its augmented one."""
        c = self.config
        colour = seen.colour / 255
        mask = self.masker(seen.depth.float())
        views = [(colour + c.colour_offset) * mask]
        if draws is not None:
            source = views[0] if c.mask_first else colour
            strong = augmentations.strong(source, draws, contrast_first, self.overlays, c)
            views.append(strong if c.mask_first else (strong + c.colour_offset) * mask)
        return [view + c.input_offset for view in views]

    def value(self, q1: Tensor, q2: Tensor) -> Tensor:
        return torch.minimum(q1, q2) if self.config.critic_reduction == "min" else (q1 + q2) / 2

    def td_target(self, batch: Batch, draws: Draws) -> tuple[Tensor, Tensor]:
        """The critic's target, and the next state's features."""
        features = self.encoder(self.views(self.shifted(batch.next, draws.shifts[:, 2:]))[0])
        action, log_probability = self.actor(features, batch.next.state, draws.noise.chunk(2, 1)[0])
        value = self.value(*self.target_critic(features, batch.next.state, action))
        if self.config.entropy_in_target:
            value = value - self.temperature["log_alpha"].exp() * log_probability
        return batch.reward + batch.discount * value, features

    def critic_loss(
        self, batch: Batch, draws: Draws, contrast_first: bool, target: Tensor
    ) -> tuple[Tensor, list[Tensor], Tensor]:
        """The loss, each stream's features, and the last stream's view."""
        strong = None if self.config.strong_augmentation == "none" else draws.augmentation
        views = self.views(self.shifted(batch.now, draws.shifts[:, :2]), strong, contrast_first)
        streams = [self.encoder(view) for view in views]
        errors = [
            functional.mse_loss(q, target)
            for features in streams
            for q in self.critic(features, batch.now.state, batch.action)
        ]
        return torch.stack(errors).sum() / len(streams), streams, views[-1].detach()

    def actor_loss(self, features: Tensor, state: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the policy's entropy."""
        action, log_probability = self.actor(features, state, noise)
        alpha = self.temperature["log_alpha"].detach().exp()
        value = self.value(*self.critic(features, state, action))
        return (alpha * log_probability - value).mean(), -log_probability.detach().mean()

    def auxiliary_loss(self, augmented: Tensor, clean: Tensor, next_features: Tensor) -> Tensor:
        """InfoNCE. `augmented` is the features or, for a step of its own, the view."""
        query = self.encoder(augmented) if self.config.auxiliary_own_step else augmented
        return info_nce(query, clean, next_features, self.config)

    def update_actor(self, features: Tensor, state: Tensor, noise: Tensor) -> None:
        self.critic.requires_grad_(False)
        self.losses["actor"], entropy = self.actor_loss(features, state, noise)
        self.minimise(self.losses["actor"], ["actor"])
        self.critic.requires_grad_(True)
        surplus = entropy - self.config.target_entropy * noise.shape[1]
        self.losses["temperature"] = (self.temperature["log_alpha"].exp() * surplus).sum()
        self.minimise(self.losses["temperature"], ["temperature"])

    def update(self, batch: Batch, draws: Draws, contrast_first: bool | None = None) -> None:
        """Given the jitter's order, it reads no result, so a CUDA graph can record it."""
        c = self.config
        with torch.no_grad():
            target, next_features = self.td_target(batch, draws)
        if contrast_first is None:
            contrast_first = bool(draws.augmentation[0, augmentations.ORDER] < 0.5)
        loss, streams, augmented_view = self.critic_loss(batch, draws, contrast_first, target)
        self.losses["critic"] = loss
        clean = streams[0].detach()
        if c.auxiliary_loss == "infonce" and not c.auxiliary_own_step:
            self.losses["auxiliary"] = self.auxiliary_loss(streams[1], clean, next_features)
            loss = loss + c.auxiliary_weight * self.losses["auxiliary"]
        self.minimise(loss, ["masker", "encoder", "critic"], c.gradient_clip)

        if self.updates % c.actor_every == 0:
            self.update_actor(clean, batch.now.state, draws.noise.chunk(2, 1)[1])
            pairs = zip(self.target_critic.parameters(), self.critic.parameters(), strict=True)
            for follower, leader in pairs:
                follower.lerp_(leader.detach(), c.target_rate)
        if c.auxiliary_loss == "infonce" and c.auxiliary_own_step:
            self.losses["auxiliary"] = self.auxiliary_loss(augmented_view, clean, next_features)
            self.minimise(c.auxiliary_weight * self.losses["auxiliary"], ["auxiliary"])
        self.updates += 1
