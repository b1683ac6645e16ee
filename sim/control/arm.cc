#include "sim/control/arm.h"

#include <algorithm>

namespace deguv {

int Arm::MotorOf(const mjModel& model, int joint) {
  for (ptrdiff_t id = 0; id < model.nu; ++id) {
    if (model.actuator_trntype[id] == mjTRN_JOINT && model.actuator_trnid[2 * id] == joint &&
        model.actuator_gear[6 * id] != 0)
      return static_cast<int>(id);
  }
  return -1;
}

Arm::Arm(mjModel& model, const std::vector<int>& joints)
    : model_(model), scratch_(std::max<size_t>(6, model.nv) * model.nv) {
  for (const int joint : joints) {
    addresses_.push_back(model.jnt_qposadr[joint]);
    dofs_.push_back(model.jnt_dofadr[joint]);
    const ptrdiff_t motor = motors_.emplace_back(MotorOf(model, joint));
    if (model.actuator_biastype[motor] == mjBIAS_NONE) continue;
    model.actuator_biastype[motor] = mjBIAS_NONE;
    model.actuator_gainprm[motor * mjNGAIN] = 1;
    model.actuator_ctrllimited[motor] = false;
  }
}

Arm::Joints Arm::Gather(const mjtNum* values, const std::vector<int>& indices) {
  Joints gathered = Joints::Zero();
  for (size_t i = 0; i < indices.size(); ++i) gathered[i] = values[indices[i]];
  return gathered;
}

Arm::Inertia Arm::InertiaAt(const mjData& data) {
  mj_fullM(&model_, &data, scratch_.data());
  Inertia inertia = Inertia::Identity();
  for (int i = 0; i < size(); ++i) inertia.col(i) = Gather(&scratch_[dofs_[i] * model_.nv], dofs_);
  return inertia;
}

Arm::Jacobian Arm::JacobianAt(const mjData& data, int site) {
  mj_jacSite(&model_, &data, scratch_.data(), &scratch_[3 * model_.nv], site);
  Jacobian jacobian;
  for (int row = 0; row < 6; ++row) jacobian.row(row) = Gather(&scratch_[row * model_.nv], dofs_);
  return jacobian;
}

void Arm::Apply(const Joints& torques, mjData& data) const {
  for (int i = 0; i < size(); ++i) {
    const ptrdiff_t motor = motors_[i];
    data.ctrl[motor] = (torques[i] + data.qfrc_bias[dofs_[i]]) /
                       (model_.actuator_gear[6 * motor] * model_.actuator_gainprm[motor * mjNGAIN]);
  }
}

}  // namespace deguv
