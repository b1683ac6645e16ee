deguv_library(remote SOURCES environment.cc task.cc USES deguv_serving deguv_sim)
