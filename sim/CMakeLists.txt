deguv_library(sim
  SOURCES composing.cc experiment.cc model.cc mujoco_environment.cc placement.cc scene.cc
          survey.cc tasks.cc
          control/actuators.cc control/arm.cc control/joint_speed.cc control/operational_space.cc
          custom/controls.cc custom/files.cc custom/names.cc custom/reset.cc custom/setting.cc
          custom/task_file.cc custom/terms.cc
          dmc/ball_in_cup.cc dmc/cartpole.cc dmc/distractions.cc dmc/finger.cc dmc/modes.cc
          dmc/palettes.cc dmc/suite.cc dmc/walker.cc
          effects/camera.cc effects/clutter.cc effects/depth_noise.cc effects/playlist.cc
          effects/tabletop.cc effects/video.cc effects/wardrobe.cc
          render/geometry.cc render/look.cc render/parts.cc render/renderer.cc render/shading.cc
          render/shapes.cc render/stage.cc render/surface.cc render/tendons.cc render/texture.cc
          render/view.cc
          robosuite/door.cc robosuite/lift.cc robosuite/nut.cc robosuite/panda.cc robosuite/peg.cc
          robosuite/scene.cc robosuite/suite.cc
          toy/point.cc ur5/reacher.cc
  USES deguv_common deguv_media Eigen3::Eigen embree mujoco::mujoco ${CMAKE_DL_LIBS})
target_precompile_headers(deguv_sim PRIVATE
  <Eigen/Geometry> <filesystem> <functional> <map> <random> <absl/status/statusor.h>)

if(NOT DEGUV_SANITIZE)
  file(GLOB renderer render/*.cc)
  set_source_files_properties(${renderer} PROPERTIES COMPILE_OPTIONS -O3)
endif()

# Compiled models are cached under a hash of the sources that compose them.
file(GLOB composers composing.cc dmc/*.cc robosuite/*.cc ur5/*.cc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${composers})
set(revision "")
foreach(source ${composers})
  file(SHA1 ${source} hash)
  string(SHA1 revision "${revision}${hash}")
endforeach()
set_source_files_properties(composing.cc PROPERTIES
  COMPILE_DEFINITIONS "DEGUV_ASSETS=\"${DEGUV_ASSETS}\";DEGUV_SCENE_REVISION=\"${revision}\"")
