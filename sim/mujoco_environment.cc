#include "sim/mujoco_environment.h"

#include <algorithm>
#include <cmath>

namespace deguv {
namespace {

class MujocoEnvironment final : public Environment {
 public:
  explicit MujocoEnvironment(EnvironmentParts parts)
      : parts_(std::move(parts)),
        data_(mj_makeData(model())),
        renderer_(parts_.scene.geometry, IdOf(*model(), mjOBJ_CAMERA, parts_.camera),
                  parts_.blend_depth) {}

  void Reset(uint64_t seed, int scene) override {
    mj_resetData(model(), data_.get());
    Random physical(DeriveSeed(seed, Stream::kReset));
    parts_.task->Reset(physical, *data_);
    Start();

    Random visual(DeriveSeed(seed, Stream::kAppearance));
    look_ = parts_.look;
    parts_.mode->Reset(visual, scene, look_);
  }

  Outcome Step(std::span<const float> action) override {
    for (int i = 0; i < parts_.physics_steps; ++i) {
      mj_step1(model(), data_.get());
      if (i == 0) parts_.task->Command(*data_, action);
      parts_.task->Control(*data_);
      mj_step2(model(), data_.get());
    }
    parts_.mode->Step(look_);
    // Poses and contacts date from before the last integration, as robosuite's do.
    Outcome outcome = parts_.task->Score(*data_);
    outcome.diverged = Diverged() || !std::isfinite(outcome.reward);
    return outcome;
  }

  void Render(Frame& frame) override { renderer_.Render(*data_, look_, frame); }

  [[nodiscard]] std::vector<float> SummedCommands() const override {
    return parts_.task->SummedCommands();
  }

  [[nodiscard]] std::vector<double> Positions() const override {
    return {data_->qpos, data_->qpos + model()->nq};
  }

  void SetPositions(std::span<const double> positions) override {
    mj_resetData(model(), data_.get());
    std::ranges::copy(positions, data_->qpos);
    Start();
  }

 private:
  [[nodiscard]] const mjModel* model() const { return parts_.model.get(); }

  void Start() {
    mj_forward(model(), data_.get());
    parts_.task->Start(*data_);
  }

  [[nodiscard]] bool Diverged() const {
    return std::ranges::any_of(std::array{mjWARN_BADQPOS, mjWARN_BADQVEL, mjWARN_BADQACC,
                                          mjWARN_BADCTRL, mjWARN_CONTACTFULL, mjWARN_CNSTRFULL},
                               [&](int warning) { return data_->warning[warning].number > 0; });
  }

  EnvironmentParts parts_;
  Data data_;
  Look look_;
  Renderer renderer_;
};

}  // namespace

std::unique_ptr<Environment> MakeMujocoEnvironment(EnvironmentParts parts) {
  return std::make_unique<MujocoEnvironment>(std::move(parts));
}

}  // namespace deguv
