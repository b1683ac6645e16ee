#include "sim/dmc/distractions.h"

#include <algorithm>
#include <climits>
#include <numbers>

#include "sim/model.h"

namespace deguv::dmc {
namespace {

using Eigen::Vector3f;

constexpr float kPi = std::numbers::pi_v<float>;

// Radius, azimuth and polar angle.
Vector3f ToSphere(const Vector3f& p) {
  return {p.norm(), std::atan2(p.y(), p.x()), std::atan2(p.head<2>().norm(), p.z())};
}

Vector3f FromSphere(const Vector3f& s) {
  return s[0] *
         Vector3f(std::sin(s[2]) * std::cos(s[1]), std::sin(s[2]) * std::sin(s[1]), std::cos(s[2]));
}

class Walk : public Effect {
 public:
  explicit Walk(double intensity) : intensity_(static_cast<float>(intensity)) {}

  absl::Status Reset(const Opening& opening, Look& look) final {
    random_ = Random(opening.random.Below(INT_MAX));
    step_ = 0;
    Begin(opening);
    Advance(look);
    return absl::OkStatus();
  }

  void Step(Look& look) final {
    if (++step_ % kStepsPerChange == 0) Advance(look);
  }

 protected:
  virtual void Begin(const Opening& opening) = 0;
  virtual void Advance(Look& look) = 0;

  const float intensity_;
  Random random_{0};

 private:
  int step_ = 0;
};

// Positions are from the world's origin, or from the centre of mass if the camera tracks that.
class CameraWalk final : public Walk {
 public:
  using Walk::Walk;

 private:
  void Begin(const Opening& opening) override {
    const auto& [random, scene, model, data, camera] = opening;
    const Vector3f body = VectorAt(data.subtree_com, 1).cast<float>();
    home_ = VectorAt(data.cam_xpos, camera).cast<float>();
    home_rotation_ = RotationAt(data.cam_xmat, camera).cast<float>();
    const float distance = (home_ - body).norm();
    if (model.cam_mode[camera] != mjCAMLIGHT_FIXED) home_ -= body;
    target_ = home_ - distance * home_rotation_.col(2);

    const Vector3f start = ToSphere(home_);
    const float swing = kPi / 2 * intensity_;
    low_ = (start - Vector3f(0.5F * intensity_ * start[0], swing, swing))
               .cwiseMax(Vector3f(0, -kPi, 0));
    high_ = (start + Vector3f(1.5F * intensity_ * start[0], swing, swing))
                .cwiseMin(Vector3f(INFINITY, 0, kPi / 2));
    pace_ = intensity_ * start[0] / 4;
    position_ = FromSphere(low_ + (high_ - low_).cwiseProduct(UniformVector(random_, 0, 1)));
    const auto speed = static_cast<float>(random_.Uniform(0, 0.4 * intensity_));
    velocity_ = speed * NormalVector(random_).normalized();
    roll_ = random_.Uniform(-swing, swing);
    roll_rate_ = random_.Uniform(-1, 1) * kPi / 50 * intensity_;
  }

  void Advance(Look& look) override {
    velocity_ += 0.1F * pace_ * NormalVector(random_);
    velocity_ /= std::max(1.0F, velocity_.norm() / (0.4F * pace_));
    const Vector3f next =
        FromSphere(ToSphere(position_ + velocity_).cwiseMax(low_).cwiseMin(high_));
    velocity_ = next - position_;
    position_ = next;
    const double limit = kPi * intensity_;
    roll_rate_ = std::clamp(roll_rate_ + limit / 300 * random_.Normal(), -limit / 50, limit / 50);
    roll_rate_ = std::clamp(roll_ + roll_rate_, -limit / 2, limit / 2) - roll_;
    roll_ += roll_rate_;

    const Vector3f back = (position_ - target_).normalized();
    const Vector3f right = Vector3f::UnitZ().cross(back).normalized();
    Eigen::Matrix3f level;
    level << right, back.cross(right), back;
    look.camera = {
        .shift = position_ - home_,
        .turn = home_rotation_.transpose() * level * Eigen::AngleAxisf(roll_, Vector3f::UnitZ())};
  }

  Vector3f home_, target_, low_, high_, position_, velocity_;
  Eigen::Matrix3f home_rotation_;
  float pace_ = 0;
  double roll_ = 0, roll_rate_ = 0;
};

class ColourWalk final : public Walk {
 public:
  ColourWalk(const mjModel& visual, double intensity) : Walk(intensity), visual_(visual) {}

 private:
  [[nodiscard]] Vector3f Bound(ptrdiff_t material, float side) const {
    return (Vector3f(visual_.mat_rgba + 4 * material).array() + side * intensity_).max(0).min(1);
  }

  void Begin(const Opening& /*opening*/) override {
    colours_.clear();
    for (int id = 0; id < visual_.nmat; ++id) {
      const Vector3f span = Bound(id, 1) - Bound(id, -1);
      colours_.emplace_back(Bound(id, -1) + span.cwiseProduct(UniformVector(random_, 0, 1)));
    }
  }

  void Advance(Look& look) override {
    for (int id = 0; id < visual_.nmat; ++id) {
      colours_[id] += 0.03F * intensity_ * NormalVector(random_);
      colours_[id] = colours_[id].cwiseMax(Bound(id, -1)).cwiseMin(Bound(id, 1));
    }
    for (int geom = 0; geom < visual_.ngeom; ++geom) {
      if (const int id = visual_.geom_matid[geom]; id >= 0)
        look.materials[geom].colour = colours_[id];
    }
  }

  const mjModel& visual_;
  std::vector<Vector3f> colours_;  // By material.
};

}  // namespace

std::unique_ptr<Effect> WanderingCamera(double intensity) {
  return std::make_unique<CameraWalk>(intensity);
}

std::unique_ptr<Effect> WanderingColours(const mjModel& visual, double intensity) {
  return std::make_unique<ColourWalk>(visual, intensity);
}

}  // namespace deguv::dmc
