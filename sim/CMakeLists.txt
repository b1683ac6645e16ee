deguv_library(sim
  SOURCES model.cc mujoco_environment.cc tasks.cc
          render/geometry.cc render/look.cc render/renderer.cc render/shading.cc render/shapes.cc
          render/texture.cc
          robosuite/lift.cc robosuite/modes.cc robosuite/osc.cc robosuite/panda.cc
          robosuite/scene.cc toy/point.cc
  USES deguv_common deguv_media Eigen3::Eigen embree mujoco::mujoco)

# Compiled models are cached under a hash of the sources that compose them.
file(GLOB composers model.cc robosuite/*.cc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${composers})
set(revision "")
foreach(source ${composers})
  file(SHA1 ${source} hash)
  string(SHA1 revision "${revision}${hash}")
endforeach()
set_source_files_properties(model.cc PROPERTIES
  COMPILE_DEFINITIONS "DEGUV_ASSETS=\"${DEGUV_ASSETS}\";DEGUV_SCENE_REVISION=\"${revision}\"")
