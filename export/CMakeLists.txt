deguv_library(export SOURCES builder.cc export.cc operators.cc trace.cc
  USES deguv_policy deguv_serving)
deguv_use_torch_header(deguv_export)
