// The smallest masker: it keeps what is nearer than a learned depth, with a learned softness.

#include "policy/masker.h"

namespace deguv {
namespace {

class Near final : public Masker {
 public:
  Near(const Config& /*config*/, Parameters& parameters)
      : edge_(parameters.Add("edge", at::zeros(1))),
        log_slope_(parameters.Add("log_slope", at::ones(1))) {}

  Tensor operator()(const Tensor& /*colour*/, const Tensor& depth) const override {
    return ((depth - edge_) * log_slope_.exp()).sigmoid();
  }
  [[nodiscard]] bool ReadsColour() const override { return false; }

 private:
  Tensor edge_, log_slope_;
};

const bool kAdded = Maskers::Add<Near>();

}  // namespace
}  // namespace deguv
