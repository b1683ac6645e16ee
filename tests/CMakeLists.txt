# Two programs, so that the tests which need no LibTorch compile and start without it.
add_executable(core_tests
  common/config_test.cc common/files_test.cc common/rpc_test.cc media/media_test.cc
  replay/chunk_test.cc replay/service_test.cc replay/shard_test.cc sim/lift_test.cc
  sim/renderer_test.cc)
target_link_libraries(core_tests PRIVATE deguv_replay deguv_sim)

add_executable(tensor_tests
  actor/game_test.cc learner/agent_test.cc learner/device_replay_test.cc learner/pacer_test.cc
  ops/layers_test.cc ops/pixels_test.cc policy/tensor_file_test.cc)
target_link_libraries(tensor_tests PRIVATE deguv_actor deguv_learner)
deguv_use_torch_header(tensor_tests)

foreach(program core_tests tensor_tests)
  target_link_libraries(${program} PRIVATE GTest::gmock GTest::gtest_main)
endforeach()
target_compile_options(core_tests PRIVATE -O0)

add_executable(record_updates learner/record_updates.cc)
target_link_libraries(record_updates PRIVATE deguv_actor deguv_learner)
deguv_use_torch_header(record_updates)
