deguv_library(common
  SOURCES background.cc config.cc config_check.cc config_keys.cc config_table.cc console.cc
          files.cc machine.cc presets.cc rig.cc sight.cc stop.cc table.cc text.cc yaml.cc
  USES absl::check checksum absl::statusor absl::str_format absl::strings
       absl::synchronization absl::time yaml-cpp::yaml-cpp Threads::Threads)

deguv_part_names(maskers policy/maskers)
deguv_part_names(losses learner/losses)
set_source_files_properties(config_table.cc PROPERTIES
  COMPILE_DEFINITIONS "DEGUV_MASKERS=${maskers};DEGUV_LOSSES=${losses}" COMPILE_OPTIONS -O0)

# Apart from the rest, so that the simulator links no gRPC.
deguv_library(network
  SOURCES credentials.cc metrics.cc metrics_server.cc network.cc rpc.cc
  USES deguv_common gRPC::grpc++ gRPC::grpc++_reflection httplib::httplib OpenSSL::Crypto
       prometheus-cpp::core anl)  # httplib forgets the last.
set_source_files_properties(metrics_server.cc PROPERTIES COMPILE_OPTIONS -O0)
