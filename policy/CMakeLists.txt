deguv_library(policy
  SOURCES encoder.cc head.cc layers.cc masker.cc parameters.cc policy.cc tensor_file.cc
          transformer.cc
  USES deguv_ops nlohmann_json::nlohmann_json)
deguv_use_torch_header(deguv_policy)
deguv_parts(policy maskers)
