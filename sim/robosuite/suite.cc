#include "sim/robosuite/suite.h"

#include "sim/control/operational_space.h"
#include "sim/effects/tabletop.h"

namespace deguv::robosuite {
namespace {

constexpr std::string_view kGripper = "gripper";  // How the names of its bodies begin.

constexpr int kHorizon = 500;
constexpr int kPhysicsSteps = 25;  // Of 2 ms, for control at 20 Hz.

absl::StatusOr<const Scene*> SceneOf(const Definition& definition) {
  return LoadScene(definition.name, definition.compose, /*projected=*/true);
}

std::vector<Role> RolesIn(const mjModel& visual, std::map<std::string, Role> by_material) {
  by_material.insert({{"floorplane", Role::kFloor},
                      {"walls_mat", Role::kWall},
                      {"table_ceramic", Role::kTable},
                      {"table_legs_metal", Role::kLegs}});
  std::vector<Role> roles;
  for (int geom = 0; geom < visual.ngeom; ++geom) {
    const auto named = by_material.find(NameOf(visual, mjOBJ_MATERIAL, visual.geom_matid[geom]));
    const std::string body = NameOf(visual, mjOBJ_BODY, visual.geom_bodyid[geom]);
    const bool robot = body.starts_with("robot") || body.starts_with(kGripper);
    roles.push_back(named != by_material.end() ? named->second
                    : robot                    ? Role::kRobot
                                               : Role::kOther);
  }
  return roles;
}

absl::Status UseViGenRoom(Tabletop& tabletop, Look& look) {
  for (const auto& [role, name] :
       {std::pair(Role::kFloor, "wood-tiles.png"), std::pair(Role::kWall, "cream-plaster.png")}) {
    ASSIGN_OR_RETURN(const auto texture, LoadTexture(RobosuiteTexture(name)));
    tabletop.seen.emplace_back(name);
    for (size_t geom = 0; geom < tabletop.roles.size(); ++geom) {
      if (tabletop.roles[geom] == role) look.materials[geom].texture = texture;
    }
  }
  return absl::OkStatus();
}

MadeEnvironment Make(const Definition& definition, const Config& config,
                     const EnvironmentOptions& options) {
  ASSIGN_OR_RETURN(const Scene* scene, SceneOf(definition));
  EnvironmentParts parts(*scene);
  RETURN_IF_ERROR(definition.equip(options, parts));
  for (int arm = 0; arm < (definition.two_arms ? 2 : 1); ++arm)
    Panda(*parts.model, arm).AddControllers(config, parts);
  for (int body = 0; body < parts.model->nbody; ++body) {
    if (NameOf(*parts.model, mjOBJ_BODY, body).starts_with(kGripper))
      parts.gripper_bodies.push_back(body);
  }
  Tabletop tabletop{RolesIn(*scene->models.visual, definition.roles), kHorizon,
                    definition.vigen_scenes, definition.textures};
  if (definition.vigen_room && config.room == "rl_vigen")
    RETURN_IF_ERROR(UseViGenRoom(tabletop, parts.look));
  ASSIGN_OR_RETURN(parts.mode, MakeTabletopMode(tabletop, config, options));
  parts.camera = IdOf(*parts.model, mjOBJ_CAMERA, "agentview");
  parts.physics_steps = kPhysicsSteps;
  return MakeMujocoEnvironment(std::move(parts), config, options);
}

}  // namespace

void Stretch(const std::string& shape, const Eigen::Vector3d& factors, EnvironmentParts& parts) {
  StretchShape(*parts.model, shape, factors);
  parts.look.body_scales[IdOf(*parts.model, mjOBJ_BODY, shape + "_main")] = factors.cast<float>();
}

TaskInfo Describe(const Definition& definition) {
  const bool two_arms = definition.two_arms;
  return {.name = "robosuite/" + definition.name,
          .description = definition.description,
          .modes = TabletopModes(),
          .further_modes = FurtherTabletopModes(),
          .horizon = kHorizon,
          .has_arm = true,
          .summed_commands = two_arms ? 0 : 1,
          .settings = definition.settings,
          .action_size =
              [=](const Config& config) {
                const int arm = OperationalSpace::ActionSize(config);
                return two_arms ? 2 * arm : arm + 1;
              },
          .make = std::bind_front(Make, definition),
          .scene = std::bind_front(SceneOf, definition)};
}

}  // namespace deguv::robosuite
