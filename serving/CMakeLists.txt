deguv_library(serving SOURCES card.cc pilot.cc policy_file.cc service.cc
  USES deguv_media deguv_network deguv_proto nlohmann_json::nlohmann_json)
if(DEGUV_BUNDLE)
  target_sources(deguv_serving PRIVATE no_session.cc)
else()
  deguv_import(onnx_runtime onnxruntime/core/session/onnxruntime_cxx_api.h onnxruntime)
  target_sources(deguv_serving PRIVATE session.cc)
  target_link_libraries(deguv_serving PRIVATE onnx_runtime)
  add_library(deguv_no_session OBJECT EXCLUDE_FROM_ALL no_session.cc)  # For clang-tidy's sake.
endif()
