// MaDi's masker (Grooten et al., 2024): convolutions over colour, through a sigmoid.

#include "policy/masker.h"

namespace deguv {
namespace {

class RgbMasker final : public Masker {
 public:
  RgbMasker(const Config& config, Parameters& parameters)
      : offset_(config.input_offset),
        convolutions_(MaskerShape(config, /*inputs=*/3), parameters,
                      Convolutions::OptionsFor(config)) {}

  Tensor operator()(const Tensor& colour, const Tensor& /*depth*/) const override {
    return convolutions_(offset_ == 0 ? colour : colour + offset_).sigmoid();
  }

 private:
  double offset_;
  Convolutions convolutions_;
};

const bool kAdded = Maskers::Add<RgbMasker>();

}  // namespace
}  // namespace deguv
