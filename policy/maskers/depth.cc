// DeGuV's masker: convolutions over depth, clamped to [0, 1].

#include "policy/masker.h"

namespace deguv {
namespace {

// The clamp passes no gradient from outside its range, so a mask that starts black stays black.
Convolutions::Options StartOf(const Config& config) {
  Convolutions::Options options = Convolutions::OptionsFor(config);
  if (config.masker_starts_grey) {
    options.last_gain = 0.03;
    options.last_bias = 0.5;
  }
  return options;
}

class DepthMasker final : public Masker {
 public:
  DepthMasker(const Config& config, Parameters& parameters)
      : convolutions_(MaskerShape(config, /*inputs=*/1), parameters, StartOf(config)) {}

  Tensor operator()(const Tensor& /*colour*/, const Tensor& depth) const override {
    return at::hardtanh(convolutions_(depth), 0, 1);
  }
  [[nodiscard]] bool ReadsColour() const override { return false; }

 private:
  Convolutions convolutions_;
};

const bool kAdded = Maskers::Add<DepthMasker>();

}  // namespace
}  // namespace deguv
