# Two programs, so that the tests which need no LibTorch compile and start without it.
add_executable(core_tests
  common/config_test.cc common/files_test.cc common/rpc_test.cc learner/diagnosis_test.cc
  learner/pacer_test.cc media/media_test.cc media/shot_test.cc ros/driver_test.cc replay/chunk_test.cc replay/ledger_test.cc
  replay/service_test.cc replay/shard_test.cc sim/lift_test.cc sim/modes_test.cc
  sim/randomisation_test.cc sim/reacher_test.cc sim/renderer_test.cc)
target_link_libraries(core_tests PRIVATE deguv_pacing deguv_ros deguv_sim)
target_compile_definitions(core_tests PRIVATE DEGUV_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

add_executable(tensor_tests
  actor/game_test.cc export/export_test.cc learner/agent_test.cc learner/augmentations_test.cc
  learner/device_replay_test.cc learner/rotation_test.cc learner/snapshots_test.cc
  ops/emulated_cores.cc ops/layers_test.cc ops/pixels_test.cc policy/tensor_file_test.cc)
target_link_libraries(tensor_tests PRIVATE deguv_actor deguv_export deguv_learner)
deguv_use_torch_header(tensor_tests)

# ThreadSanitizer must see all the code that takes locks, so these sources are compiled again, and
# use no gRPC, Protocol Buffers or LibTorch.
set(cores common/background.cc common/console.cc common/files.cc common/text.cc learner/pacer.cc
          replay/records.cc replay/store.cc)
list(TRANSFORM cores PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(race_tests races_test.cc ${cores})
target_link_libraries(race_tests PRIVATE absl::statusor absl::str_format absl::time checksum)
if(NOT DEGUV_SANITIZE)
  target_compile_options(race_tests PRIVATE -O1 -g1 -fsanitize=thread)
  target_link_options(race_tests PRIVATE -fsanitize=thread)
endif()

foreach(program core_tests race_tests tensor_tests)
  target_link_libraries(${program} PRIVATE GTest::gmock GTest::gtest_main)
endforeach()
target_compile_options(core_tests PRIVATE -O0)
target_precompile_headers(core_tests PRIVATE
  <filesystem> <random> <absl/status/statusor.h> <gmock/gmock.h> <gtest/gtest.h>)

add_executable(record_updates learner/record_updates.cc)
target_link_libraries(record_updates PRIVATE deguv_actor deguv_learner)
deguv_use_torch_header(record_updates)

add_executable(record_resets sim/record_resets.cc)
target_link_libraries(record_resets PRIVATE deguv_sim)

# These link only with clang. Other builds list them for clang-tidy's sake.
add_executable(fuzz_chunks EXCLUDE_FROM_ALL fuzz/chunks.cc)
target_link_libraries(fuzz_chunks PRIVATE deguv_replay -fsanitize=fuzzer)
add_executable(fuzz_checkpoints EXCLUDE_FROM_ALL
  fuzz/checkpoints.cc ../learner/checkpoint.cc ../policy/tensor_file.cc)
target_link_libraries(fuzz_checkpoints PRIVATE deguv_common libtorch -fsanitize=fuzzer)
