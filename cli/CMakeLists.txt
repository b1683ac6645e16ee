add_executable(deguv
  bench/actor.cc bench/env.cc bench/fixtures.cc bench/replay.cc bench/update.cc bench/weights.cc
  certs.cc command_line.cc config_flags.cc doctor.cc eval.cc learner.cc list.cc
  main.cc network_flags.cc preview.cc replay.cc report.cc rollout.cc scores.cc status.cc sweep.cc
  train.cc training_run.cc workers.cc)
target_link_libraries(deguv PRIVATE deguv_actor deguv_learner deguv_sweep CLI11::CLI11)
deguv_use_torch_header(deguv)
# These need no LibTorch, and compile sooner without it.
set_source_files_properties(
  bench/env.cc certs.cc command_line.cc config_flags.cc list.cc main.cc
  network_flags.cc preview.cc replay.cc report.cc rollout.cc status.cc workers.cc
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS "DEGUV_VERSION=\"${PROJECT_VERSION}\"" COMPILE_OPTIONS -O0)
