#include "sim/model.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "absl/log/check.h"

namespace deguv {

void StoreYaw(double yaw, mjtNum* field) {
  std::ranges::copy(std::array{std::cos(yaw / 2), 0.0, 0.0, std::sin(yaw / 2)}, field);
}

int IdOf(const mjModel& model, mjtObj type, const std::string& name) {
  const int id = mj_name2id(&model, type, name.c_str());
  CHECK_GE(id, 0) << name;
  return id;
}

std::string NameOf(const mjModel& model, mjtObj type, int id) {
  const char* name = mj_id2name(&model, type, id);
  return name != nullptr ? name : "";
}

int AddressOf(const mjModel& model, const std::string& joint) {
  return model.jnt_qposadr[IdOf(model, mjOBJ_JOINT, joint)];
}

Geoms Geoms::Below(const mjModel& model, int body) {
  // Bodies are numbered depth first, and geoms by body. Below the world is only its own.
  int end = body + 1;
  while (body > 0 && end < model.nbody && model.body_parentid[end] >= body) ++end;
  const std::span owners(model.geom_bodyid, model.ngeom);
  const auto first_of = [&](int owner) {
    return static_cast<int>(std::ranges::lower_bound(owners, owner) - owners.begin());
  };
  return {first_of(body), first_of(end)};
}

bool Touch(const mjData& data, const Geoms& a, const Geoms& b) {
  return std::ranges::any_of(std::span(data.contact, data.ncon), [&](const mjContact& contact) {
    const auto [one, other] = contact.geom;
    return (a.Has(one) && b.Has(other)) || (a.Has(other) && b.Has(one));
  });
}

}  // namespace deguv
