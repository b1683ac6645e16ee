deguv_library(sweep SOURCES child.cc estimate.cc grid.cc launch.cc USES deguv_report)
target_precompile_headers(deguv_sweep REUSE_FROM deguv_sim)
