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
        self, config: SimpleNamespace, states: int, actions: int, overlays: Tensor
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
        self.optimisers = {
            name: torch.optim.Adam(
                group.values(), rate, (0.5 if name == "temperature" else 0.9, 0.999)
            )
            for name, rate in rates.items()
            if (group := self.group(name))
        }

    def group(self, optimiser: str) -> dict[str, nn.Parameter]:
        module = "encoder" if optimiser == "auxiliary" else optimiser
        return dict(self.get_submodule(module).named_parameters(module))

    def minimise(self, loss: Tensor, names: list[str], clip: float = 0) -> None:
        groups = {name: self.group(name) for name in names if name in self.optimisers}
        self.zero_grad()
        torch.autograd.backward(
            loss, inputs=[p for group in groups.values() for p in group.values()]
        )
        for name, group in groups.items():
            for key, parameter in group.items():
                if self.gradients is not None and parameter.grad is not None:
                    self.gradients[f"{name}/{key}"] = parameter.grad.clone()
            if clip > 0:
                nn.utils.clip_grad_norm_(group.values(), clip)
            self.optimisers[name].step()

    def views(self, seen: Observation, shifts: Tensor, draws: Tensor | None) -> list[Tensor]:
        """The encoder's clean input and, given draws, its augmented one."""
        c = self.config
        colour = augmentations.shift(seen.colour / 255, shifts, c.shift)
        mask = self.masker(augmentations.shift(seen.depth.float(), shifts, c.shift))
        views = [(colour + c.colour_offset) * mask]
        if draws is not None and c.mask_first:
            views.append(augmentations.strong(views[0], draws, self.overlays, c))
        elif draws is not None:
            views.append(
                (augmentations.strong(colour, draws, self.overlays, c) + c.colour_offset) * mask
            )
        return [view + c.input_offset for view in views]

    def value(self, q1: Tensor, q2: Tensor) -> Tensor:
        return torch.minimum(q1, q2) if self.config.critic_reduction == "min" else (q1 + q2) / 2

    @torch.no_grad()
    def td_target(self, batch: Batch, next_features: Tensor, noise: Tensor) -> Tensor:
        action, log_probability = self.actor(next_features, batch.next.state, noise)
        value = self.value(*self.target_critic(next_features, batch.next.state, action))
        if self.config.entropy_in_target:
            value = value - self.temperature["log_alpha"].exp() * log_probability
        return batch.reward + batch.discount * value

    def critic_loss(self, batch: Batch, streams: list[Tensor], target: Tensor) -> Tensor:
        errors = [
            functional.mse_loss(q, target)
            for features in streams
            for q in self.critic(features, batch.now.state, batch.action)
        ]
        return torch.stack(errors).sum() / len(streams)

    def update_actor(self, features: Tensor, state: Tensor, noise: Tensor) -> None:
        action, log_probability = self.actor(features, state, noise)
        alpha = self.temperature["log_alpha"].exp()
        value = self.value(*self.critic(features, state, action))
        self.losses["actor"] = (alpha.detach() * log_probability - value).mean()
        self.minimise(self.losses["actor"], ["actor"])
        target_entropy = self.config.target_entropy * action.shape[1]
        self.losses["temperature"] = (alpha * (-log_probability.detach() - target_entropy)).mean()
        self.minimise(self.losses["temperature"], ["temperature"])

    def update(self, batch: Batch, draws: Draws) -> None:
        c = self.config
        next_noise, actor_noise = draws.noise.chunk(2, 1)
        with torch.no_grad():
            next_features = self.encoder(self.views(batch.next, draws.shifts[:, 2:], None)[0])
        target = self.td_target(batch, next_features, next_noise)

        augmented = None if c.strong_augmentation == "none" else draws.augmentation
        views = self.views(batch.now, draws.shifts[:, :2], augmented)
        streams = [self.encoder(view) for view in views]
        clean = streams[0].detach()
        loss = self.losses["critic"] = self.critic_loss(batch, streams, target)
        if c.auxiliary_loss == "infonce" and not c.auxiliary_own_step:
            self.losses["auxiliary"] = info_nce(streams[1], clean, next_features, c)
            loss = loss + c.auxiliary_weight * self.losses["auxiliary"]
        self.minimise(loss, ["masker", "encoder", "critic"], c.gradient_clip)

        if self.updates % c.actor_every == 0:
            self.update_actor(clean, batch.now.state, actor_noise)
            for follower, leader in zip(
                self.target_critic.parameters(), self.critic.parameters(), strict=True
            ):
                follower.lerp_(leader.detach(), c.target_rate)
        if c.auxiliary_loss == "infonce" and c.auxiliary_own_step:
            self.losses["auxiliary"] = info_nce(
                self.encoder(views[1].detach()), clean, next_features, c
            )
            self.minimise(c.auxiliary_weight * self.losses["auxiliary"], ["auxiliary"])
        self.updates += 1
