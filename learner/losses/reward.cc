// The smallest auxiliary loss: the features and the action must predict the reward.

#include "learner/auxiliary.h"

namespace deguv {
namespace {

class Reward final : public AuxiliaryLoss {
 public:
  Reward(const Networks& networks, Parameters& parameters)
      : encoder_(networks.encoder),
        head_(DenseNetwork::Head("head", encoder_.feature_size() + networks.layout.action_size, 1,
                                 networks.config, parameters)) {}

  Tensor operator()(const Lesson& lesson) const override {
    const Tensor input = at::cat({lesson.Encode(encoder_, /*stream=*/0), lesson.batch.action}, 1);
    return at::mse_loss(head_(input), lesson.batch.reward);
  }

 private:
  const Encoder& encoder_;
  DenseNetwork head_;
};

const bool kAdded = AuxiliaryLosses::Add<Reward>();

}  // namespace
}  // namespace deguv
