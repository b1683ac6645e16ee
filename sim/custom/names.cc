#include "sim/custom/names.h"

#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/text.h"

namespace deguv::custom {

Named Find(const mjModel& model, const Field& name, const std::vector<mjtObj>& types) {
  const std::string typed = name.Text();
  std::vector<std::string> kinds;
  std::vector<std::string> known;
  for (const mjtObj type : types) {
    const std::string kind = kinds.emplace_back(mju_type2Str(type));
    const std::string bare(absl::StripPrefix(typed, kind + ":"));
    if (const int id = mj_name2id(&model, type, bare.c_str()); id >= 0 && !bare.empty())
      return {type, id};
    for (int id = 0;
         id < std::max({model.ngeom, model.nsite, model.nbody, model.njnt, model.nsensor}); ++id) {
      if (std::string other = NameOf(model, type, id); !other.empty())
        known.push_back(std::move(other));
    }
  }
  const std::string kind = absl::StrJoin(kinds, " or ");
  if (known.empty()) name.Fail("the scene has no ", kind, " '", typed, "', nor any with a name");
  const auto near = Choose(kind, typed, known);  // Which, unlike MuJoCo, ignores letter case.
  name.Check(near.status());
  name.Fail("the scene has no ", kind, " '", typed, "'; did you mean '", near.value_or(""), "'?");
  return {types.front(), 0};
}

Geoms FindGeoms(const mjModel& model, const Field& name) {
  const auto [type, id] = Find(model, name, {mjOBJ_BODY, mjOBJ_GEOM});
  return type == mjOBJ_BODY ? Geoms::Below(model, id) : Geoms::One(id);
}

int FindJoint(const mjModel& model, const Field& name) {
  const int joint = Find(model, name, mjOBJ_JOINT);
  if (!name.failed() && model.jnt_type[joint] != mjJNT_HINGE &&
      model.jnt_type[joint] != mjJNT_SLIDE)
    name.Fail(name.Text(), " is neither a hinge nor a slide");
  return joint;
}

std::pair<int, int> FindSensor(const mjModel& model, const Field& name) {
  const int sensor = Find(model, name, mjOBJ_SENSOR);
  if ((model.opt.disableflags & mjDSBL_SENSOR) != 0)
    name.Fail("the scene has its sensors switched off");
  if (name.failed()) return {0, 1};
  return {model.sensor_adr[sensor], model.sensor_dim[sensor]};
}

}  // namespace deguv::custom
