#include "actor/player.h"

#include "actor/exploration.h"
#include "common/status.h"

namespace deguv {

Player PlayerOf(const Policy& policy, const Config& config) {
  return [&](uint64_t seed) -> Decider {
    return [&, seed, exploration = std::optional<Exploration>()](Game& game) mutable {
      const int actions = game.layout().action_size;
      if (!exploration) exploration.emplace(seed, actions, config.noise_correlation);
      const Tensor noise =
          config.sampled_evaluation ? at::tensor(exploration->NextNoise()) : at::zeros(actions);
      return Game::Play(policy, std::array{&game}, noise.unsqueeze(0))[0][-1];
    };
  };
}

Player PlayerOf(const ExportedPolicy& policy) {
  return [&](uint64_t /*seed*/) -> Decider {
    return [&, pilot = Pilot(policy)](Game& game) mutable -> absl::StatusOr<Tensor> {
      const std::span states(game.episode().states);
      RETURN_IF_ERROR(pilot.Act(game.frame(), states.last(policy.card.proprioception)));
      game.Advance(pilot.action());
      return at::tensor(at::ArrayRef(pilot.mask().data(), pilot.mask().size()))
          .view({policy.card.image_size, -1});
    };
  };
}

}  // namespace deguv
