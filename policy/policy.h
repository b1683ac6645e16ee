// From pictures to actions: masker, encoder and head.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "ops/frames.h"
#include "ops/views.h"
#include "policy/encoder.h"
#include "policy/head.h"
#include "policy/masker.h"

namespace deguv {

// In checkpoints and snapshots, this begins the names of the weights that evaluation scores.
inline constexpr const char* kEvaluationPrefix = "evaluation/";

// Its const methods are thread-safe.
class Policy {
 public:
  // Without a seed, the weights are to be loaded.
  Policy(const Config& config, const Layout& layout, const Compute& compute,
         std::optional<uint64_t> seed = {});
  Policy(const Policy&) = delete;

  // [B, F, H, W]; all ones without a masker. The colour may also be fp32, from 0 to 1.
  [[nodiscard]] Tensor Mask(const Observation& observation) const;
  [[nodiscard]] bool MaskReadsColour() const { return masker_ && masker_->ReadsColour(); }
  [[nodiscard]] const Encoder& encoder() const { return encoder_; }
  [[nodiscard]] const Head& head() const { return head_; }
  // [B, A]. See Head for the noise.
  [[nodiscard]] Tensor Act(const Observation& observation, const Tensor& mask,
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
  Head head_;
};

}  // namespace deguv
