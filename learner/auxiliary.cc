#include "learner/auxiliary.h"

#include "ops/dense.h"

namespace deguv {
namespace {

Tensor Lengths(const Tensor& rows) {
  return at::linalg_vector_norm(rows, 2, 1, true).clamp_min(1e-12);
}

// InfoNCE (van den Oord et al., 2018) as DeGuV's code applies it: an augmented view must be more
// like its own clean view than like any next state in the batch.
Tensor InfoNce(const AuxiliaryInput& input, const Config& config, bool bf16) {
  const Tensor& query = input.augmented;
  // Dividing the products, and not the features, spares several passes over the latter.
  const Tensor positive = (query * input.clean).sum(1, true) / Lengths(input.clean);
  Tensor negatives = Dense(query, std::array{DenseLayer{.weight = input.next.t()}}, bf16) /
                     Lengths(input.next).t();
  if (!config.infonce_own_negative)
    negatives = negatives - 1e9 * at::eye(query.size(0), query.options());
  const Tensor logits =
      at::cat({positive, negatives}, 1) / (Lengths(query) * config.infonce_temperature);
  return -at::log_softmax(logits, 1).select(1, 0).mean();
}

}  // namespace

AuxiliaryLoss MakeAuxiliaryLoss(const Config& config, const Compute& compute) {
  if (config.auxiliary_loss == "none") return nullptr;
  return [config, bf16 = compute.bf16](const AuxiliaryInput& input) {
    return InfoNce(input, config, bf16);
  };
}

}  // namespace deguv
