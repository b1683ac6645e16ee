// From pictures to actions: masker, encoder and SAC's squashed Gaussian head.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "common/frame.h"
#include "ops/views.h"
#include "policy/encoder.h"
#include "policy/masker.h"

namespace deguv {

struct ActionSample {
  // [B, 1]. Computed only on demand, since acting has no use for it.
  [[nodiscard]] Tensor LogProbability() const;

  Tensor action;  // [B, A], within (-1, 1).
  Tensor noise, log_std;
};

// Its const methods are thread-safe.
class Policy {
 public:
  // Without a seed, the weights are to be loaded.
  Policy(const Config& config, const Layout& layout, const Compute& compute,
         std::optional<uint64_t> seed = {});

  [[nodiscard]] Tensor Mask(const Observation& observation) const {
    return (*masker_)(observation);
  }
  [[nodiscard]] const Encoder& encoder() const { return encoder_; }
  // The encoder's features of the masked, unaugmented pictures.
  [[nodiscard]] Tensor Features(const Observation& observation, const Tensor& mask) const;
  // tanh(mean + std * noise). Zero noise gives the action that evaluation takes.
  [[nodiscard]] ActionSample Sample(const Tensor& features, const Tensor& state,
                                    const Tensor& noise) const;

  // Masker, encoder and actor.
  [[nodiscard]] const std::array<Parameters, 3>& groups() const { return groups_; }
  // Views of the live weights.
  [[nodiscard]] NamedTensors Weights() const;
  // Takes weights[prefix + name] for each, or nothing. For a policy on the CPU that only acts.
  absl::Status Load(const NamedTensors& weights, const std::string& prefix = "");

 private:
  Config config_;
  std::array<Parameters, 3> groups_;
  std::unique_ptr<Masker> masker_;
  Encoder encoder_;
  DenseNetwork projection_, head_;
};

}  // namespace deguv
