#include "sim/effects/camera.h"

namespace deguv {
namespace {

class MisplacedCamera final : public Effect {
 public:
  MisplacedCamera(double shift, double turn, double zoom)
      : shift_(shift), turn_(turn), zoom_(zoom) {}

  absl::Status Reset(const Opening& opening, Look& look) override {
    Random& random = opening.random;
    const auto angle = static_cast<float>(random.Uniform(0, turn_));
    look.camera = {.shift = UniformVector(random, -shift_, shift_),
                   .turn = Eigen::AngleAxisf(angle, NormalVector(random).normalized()).matrix(),
                   .widening = static_cast<float>(random.Uniform(-zoom_, zoom_))};
    return absl::OkStatus();
  }

 private:
  const double shift_, turn_, zoom_;
};

}  // namespace

std::unique_ptr<Effect> MisplaceCamera(double shift, double turn, double zoom) {
  return std::make_unique<MisplacedCamera>(shift, turn, zoom);
}

}  // namespace deguv
