deguv_library(common
  SOURCES background.cc config.cc config_keys.cc console.cc files.cc machine.cc presets.cc stop.cc
          text.cc
  USES absl::check checksum absl::statusor absl::str_format absl::strings
       absl::synchronization absl::time yaml-cpp::yaml-cpp Threads::Threads)

# Apart from the rest, so that the simulator links no gRPC.
deguv_library(network
  SOURCES metrics.cc rpc.cc
  USES deguv_common gRPC::grpc++ prometheus-cpp::pull)
