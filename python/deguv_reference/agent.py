"""The update, step by step, in eager PyTorch."""

import copy
import math
from types import SimpleNamespace

import torch
from torch import Tensor, nn
from torch.nn import functional

from deguv_reference import augmentations, auxiliary
from deguv_reference.augmentations import ViewDraws, take
from deguv_reference.batch import Batch, Draws, Observation
from deguv_reference.networks import Actor, Critic, Encoder, Masker, encode_depth

CLEAN, AUGMENTED = False, True
Streams = list[Tensor]


def frozen(module: nn.Module) -> nn.Module:
    return copy.deepcopy(module).requires_grad_(False)


def track(follower: nn.Module, leader: nn.Module, rate: float) -> None:
    for slow, fast in zip(follower.parameters(), leader.parameters(), strict=True):
        slow.lerp_(fast.detach(), rate)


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
        self.target_encoder = frozen(self.encoder) if config.target_encoder_rate else None
        log_alpha = torch.tensor([math.log(config.initial_temperature)])
        self.temperature = nn.ParameterDict({"log_alpha": log_alpha}).requires_grad_(
            config.head == "sac"
        )
        self.auxiliary = self.make_auxiliary(actions)
        named = {"both": [CLEAN, AUGMENTED], "clean": [CLEAN], "augmented": [AUGMENTED]}
        self.streams = named[
            "clean" if config.strong_augmentation == "none" else config.critic_streams
        ]
        self.updates = 0
        self.losses: dict[str, Tensor] = {}
        # Of the last step, before clipping, as "optimiser/parameter". None keeps no record.
        self.gradients: dict[str, Tensor] | None = None
        self.groups: dict[str, dict[str, nn.Parameter]] = {}
        self.optimisers: dict[str, torch.optim.Adam] = {}
        self.add_optimisers(fused)

    def make_auxiliary(self, actions: int) -> nn.Module:
        c = self.config
        if c.auxiliary_loss == "curl":
            return auxiliary.Curl(self.critic.embedding_size)
        if c.auxiliary_loss == "sgqn":
            return auxiliary.Decoder(self.critic.embedding_size + actions, c)
        if c.auxiliary_loss != "soda":
            return nn.Module()
        projector = auxiliary.Perceptron(self.encoder.size, c.soda_width)
        self.soda_encoder = frozen(self.encoder)
        self.soda = nn.ModuleDict({"projector": frozen(projector)})
        predictor = auxiliary.Perceptron(c.soda_width, c.soda_width)
        return nn.ModuleDict({"projector": projector, "predictor": predictor})

    def add_optimisers(self, fused: bool) -> None:
        c = self.config

        def add(name: str, owner: str, rate: float, beta: float = 0.9, decay: float = 0) -> None:
            group = {key: p for key, p in self.named_parameters() if key.startswith(f"{owner}.")}
            if group:
                self.groups[name] = group
                capturable = fused and self.overlays.is_cuda
                self.optimisers[name] = torch.optim.Adam(
                    group.values(),
                    rate,
                    (beta, 0.999),
                    1e-8,
                    decay,
                    fused=fused,
                    capturable=capturable,
                )

        add("masker", "masker", c.masker_learning_rate)
        add("encoder", "encoder", c.learning_rate, decay=c.weight_decay)
        add("critic", "critic", c.learning_rate, decay=c.weight_decay)
        add("actor", "actor", c.learning_rate)
        add("temperature", "temperature", c.temperature_learning_rate, 0.5)
        add("auxiliary", "encoder", c.auxiliary_learning_rate, c.auxiliary_beta1)
        add("auxiliary_head", "auxiliary", c.auxiliary_learning_rate, c.auxiliary_beta1)
        if c.auxiliary_loss in ("curl", "sgqn") and self.critic.embeds:
            add(
                "auxiliary_projection",
                "critic.projection",
                c.auxiliary_learning_rate,
                c.auxiliary_beta1,
            )

    def minimise(self, loss: Tensor, *names: str) -> None:
        groups = {name: self.groups[name] for name in names if name in self.groups}
        for name in groups:
            self.optimisers[name].zero_grad()
        torch.autograd.backward(loss)
        for name, group in groups.items():
            for key, parameter in group.items():
                if self.gradients is not None and parameter.grad is not None:
                    self.gradients[f"{name}/{key}"] = parameter.grad.clone()
            if self.config.gradient_clip > 0 and name in ("masker", "encoder", "critic"):
                nn.utils.clip_grad_norm_(group.values(), self.config.gradient_clip)
            self.optimisers[name].step()

    def shifted(self, seen: Observation, draws: ViewDraws, later: bool = False) -> Observation:
        pad = 0 if later and not self.config.shift_next else self.config.shift
        pair = take(draws.shift, len(seen.depth), 4).chunk(2, 1)[later]
        return Observation(*(augmentations.shift(x, pair, pad) for x in (seen.colour, seen.depth)))

    def unit(self, seen: Observation) -> tuple[Tensor, Tensor]:
        """Colour from 0 to 1, and encoded depth."""
        dtype = self.temperature["log_alpha"].dtype
        return seen.colour.to(dtype) / 255, encode_depth(seen.depth, self.config).to(dtype)

    def views(
        self, seen: Observation, streams: list[bool], draws: ViewDraws
    ) -> tuple[Streams, Tensor]:
        """The encoder's input for each stream, and the clean picture's mask."""
        c = self.config
        colour, depth = self.unit(seen)
        mask = self.masker(colour, depth)
        views = []
        crops = take(draws.crop, len(streams) * len(colour), 2).chunk(len(streams))
        for augmented, corners in zip(streams, crops, strict=True):
            view = (colour + c.colour_offset) * mask
            if augmented and c.mask_first:
                view = augmentations.strong(view, draws, self.overlays, c)
                view = view * mask if c.mask_twice else view
            elif augmented:
                view = augmentations.strong(colour, draws, self.overlays, c)
                view = (view + c.colour_offset) * (
                    self.masker(view, depth) if c.masker == "rgb" else mask
                )
            view = view + c.input_offset
            if c.encoder_input != "colour":
                view = depth if c.encoder_input == "depth" else torch.cat([view, depth], 2)
            views.append(augmentations.crop(view, corners, c))
        return views, mask

    def view(
        self, seen: Observation, stream: bool, draws: ViewDraws, later: bool = False
    ) -> Tensor:
        with torch.no_grad():
            return self.views(self.shifted(seen, draws, later), [stream], draws)[0][0]

    def value(self, both: Tensor) -> Tensor:
        least = self.config.critic_reduction == "min"
        return both.min(1, keepdim=True).values if least else both.mean(1, keepdim=True)

    def td_target(self, batch: Batch, draws: Draws) -> tuple[Tensor, Tensor]:
        """The critic's target, and the next state's features."""
        seen = self.shifted(batch.next, draws.critic, later=True)
        view = self.views(seen, [self.config.augment_next], draws.next)[0][0]
        features = self.encoder(view)
        action, log_probability = self.actor(features, batch.next_state, draws.noise.chunk(2, 1)[0])
        slow = features if self.target_encoder is None else self.target_encoder(view)
        value = self.value(self.target_critic(slow, batch.next_state, action))
        if self.config.entropy_in_target:
            value = value - self.temperature["log_alpha"].exp() * log_probability
        return batch.reward + batch.discount * value, features

    def guided_value(self, view: Tensor, batch: Batch) -> Tensor:
        relu = auxiliary.GuidedRelu.apply
        both: Tensor = self.critic(self.encoder(view, relu), batch.state, batch.action, relu)
        return both[:, 0].sum()

    def attended(self, view: Tensor, batch: Batch) -> Tensor:
        view = view.detach().requires_grad_().view_as(view)  # The FLOP counter refuses a leaf.
        self.encoder.requires_grad_(False)
        self.critic.requires_grad_(False)
        (gradient,) = torch.autograd.grad(self.guided_value(view, batch), view)
        self.encoder.requires_grad_(True)
        self.critic.requires_grad_(True)
        return auxiliary.attended(gradient, self.config.sgqn_quantile)

    def mask_prior(self, mask: Tensor, seen: Observation, draws: ViewDraws) -> Tensor:
        other = Observation(seen.colour, seen.depth.roll(1, 0))
        now, then = (self.unit(self.shifted(each, draws))[1] for each in (seen, other))
        moved = now - then > 0.0155 * self.config.depth_scale
        return torch.where(moved, 24 * (1 - mask).square(), mask).mean()

    def critic_loss(
        self, batch: Batch, draws: Draws, target: Tensor, kept: Tensor | None
    ) -> tuple[Tensor, Streams, Streams]:
        """The loss, and each stream's view and features. `kept` is what SGQN attends to."""
        views, mask = self.views(self.shifted(batch.now, draws.critic), self.streams, draws.critic)
        features = [self.encoder(view) for view in views]
        values = [self.critic(each, batch.state, batch.action) for each in features]
        loss = torch.stack([(both - target).square().mean(0).sum() for both in values]).mean()
        if kept is not None:
            fill = torch.lerp(views[0].min(), views[0].max(), draws.fill).detach()
            filled = self.critic(
                self.encoder(views[0].where(kept, fill)), batch.state, batch.action
            )
            loss = loss + self.config.sgqn_consistency * (filled - values[0]).square().mean(0).sum()
        if self.config.mask_prior > 0:
            loss = loss + self.config.mask_prior * self.mask_prior(mask, batch.now, draws.critic)
        return loss, [view.detach() for view in views], features

    def actor_loss(self, batch: Batch, draws: Draws, features: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the policy's entropy."""
        if self.config.actor_encodes_again:
            with torch.no_grad():
                features = self.encoder(self.view(batch.now, self.streams[0], draws.critic))
        action, log_probability = self.actor(features, batch.state, draws.noise.chunk(2, 1)[1])
        alpha = self.temperature["log_alpha"].detach().exp()
        value = self.value(self.critic(features, batch.state, action))
        return (alpha * log_probability - value).mean(), -log_probability.detach().mean()

    def auxiliary_loss(
        self,
        batch: Batch,
        draws: Draws,
        views: Streams,
        features: Streams,
        later: Tensor,
        kept: Tensor | None,
    ) -> Tensor:
        c = self.config

        def encode(stream: int) -> Tensor:
            return self.encoder(views[stream]) if c.auxiliary_own_step else features[stream]

        if c.auxiliary_loss == "infonce":
            if c.infonce_negatives == "one_step":
                later = self.encoder(
                    self.view(batch.one_step, CLEAN, draws.auxiliary, True)
                ).detach()
            query = int(c.infonce_query == "augmented")
            return auxiliary.info_nce(encode(query), features[1 - query].detach(), later, c)
        if c.auxiliary_loss == "curl":
            with torch.no_grad():
                view = self.view(batch.now, CLEAN, draws.auxiliary)
                slow = self.critic if self.target_encoder is None else self.target_critic
                keys = slow.embed((self.target_encoder or self.encoder)(view))
            fresh = c.curl_fresh_anchor
            anchors = (
                self.encoder(self.view(batch.now, CLEAN, draws.second)) if fresh else encode(0)
            )
            loss: Tensor = self.auxiliary(self.critic.embed(anchors), keys)
            return loss
        if kept is not None:
            embedding = self.critic.embed(
                self.encoder(self.view(batch.now, AUGMENTED, draws.critic))
            )
            logits = self.auxiliary(torch.cat([embedding, batch.action], 1)).unflatten(
                1, (c.frame_stack, -1)
            )
            return functional.binary_cross_entropy_with_logits(
                logits, kept.to(logits).expand_as(logits)
            )
        target = self.soda["projector"](
            self.soda_encoder(self.view(batch.other, CLEAN, draws.second))
        )
        predicted = self.encoder(self.view(batch.other, AUGMENTED, draws.auxiliary))
        for perceptron in self.auxiliary.children():
            predicted = perceptron(predicted)
        return functional.mse_loss(functional.normalize(predicted), functional.normalize(target))

    def update_actor(self, batch: Batch, draws: Draws, features: Tensor) -> None:
        c = self.config
        self.critic.requires_grad_(False)
        self.losses["actor"], entropy = self.actor_loss(batch, draws, features)
        self.minimise(self.losses["actor"], "actor")
        self.critic.requires_grad_(True)
        if c.head == "sac":
            surplus = entropy - c.target_entropy * batch.action.shape[1]
            self.losses["temperature"] = (self.temperature["log_alpha"].exp() * surplus).sum()
            self.minimise(self.losses["temperature"], "temperature")
        for name, leader in self.critic.named_children():
            rate = (name == "projection" and c.target_encoder_rate) or c.target_rate
            track(self.target_critic.get_submodule(name), leader, rate)
        if self.target_encoder is not None:
            track(self.target_encoder, self.encoder, c.target_encoder_rate)

    def update(self, batch: Batch, draws: Draws) -> None:
        """It reads no result, so a CUDA graph can record it."""
        c = self.config
        if c.head == "drqv2":
            played = (
                c.random_transitions + max(0, self.updates - c.opening_updates) / c.update_ratio
            )
            share = min(1, played / c.noise_transitions)
            self.actor.noise_scale.fill_(c.noise_start + share * (c.noise_end - c.noise_start))
        with torch.no_grad():
            target, later = self.td_target(batch, draws)
        explains = c.auxiliary_loss == "sgqn"
        kept = self.attended(self.view(batch.now, CLEAN, draws.critic), batch) if explains else None
        loss, views, features = self.critic_loss(batch, draws, target, kept)
        self.losses["critic"] = loss
        due = c.auxiliary_loss != "none" and self.updates % c.auxiliary_every == 0
        joins = due and not c.auxiliary_own_step
        if joins:
            self.losses["auxiliary"] = self.auxiliary_loss(
                batch, draws, views, features, later, kept
            )
            loss = loss + c.auxiliary_weight * self.losses["auxiliary"]
        self.minimise(loss, "masker", "encoder", "critic", *["auxiliary_head"] * joins)

        features = [each.detach() for each in features]
        if self.updates % c.actor_every == 0:
            half = len(batch.action) // 2 if c.augment_actor else 0
            self.update_actor(batch, draws, torch.cat([features[-1][:half], features[0][half:]]))
        if due and not joins:
            kept = self.attended(views[0], batch) if explains else None
            self.losses["auxiliary"] = self.auxiliary_loss(
                batch, draws, views, features, later, kept
            )
            names = "auxiliary" if c.auxiliary_own_moments else "encoder", "auxiliary_projection"
            self.minimise(c.auxiliary_weight * self.losses["auxiliary"], "auxiliary_head", *names)
        if due and c.auxiliary_loss == "soda":
            track(self.soda_encoder, self.encoder, c.soda_rate)
            track(self.soda["projector"], self.auxiliary.get_submodule("projector"), c.soda_rate)
        self.updates += 1
