# These need no LibTorch, and compile sooner without it.
set(light
  bench/env.cc bench/serve.cc calibrate.cc certs.cc command_line.cc config_flags.cc list.cc main.cc
  network_flags.cc preview.cc replay.cc report.cc rollout.cc ros.cc ros_flags.cc serve.cc status.cc
  workers.cc)
set_source_files_properties(${light} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_executable(deguv ${light}
  bench/actor.cc bench/fixtures.cc bench/replay.cc bench/update.cc bench/weights.cc doctor.cc
  eval.cc export.cc learner.cc saved_run.cc scores.cc sweep.cc train.cc training_run.cc)
target_link_libraries(deguv PRIVATE
  deguv_actor deguv_export deguv_learner deguv_remote deguv_ros deguv_sweep CLI11::CLI11)
deguv_use_torch_header(deguv)
if(TARGET deguv_dds)
  add_dependencies(deguv deguv_dds)
  set_target_properties(deguv PROPERTIES BUILD_RPATH $ORIGIN)
endif()
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS "DEGUV_VERSION=\"${PROJECT_VERSION}\"" COMPILE_OPTIONS -O0)
