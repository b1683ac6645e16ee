deguv_library(proto
  SOURCES camera.proto environment.proto health.proto learner.proto onnx.proto policy.proto
          protocol.proto replay.proto tensorboard.proto
  USES protobuf::libprotobuf gRPC::grpc++)
target_compile_options(deguv_proto PRIVATE -w)

set(generate TARGET deguv_proto IMPORT_DIRS ${PROJECT_SOURCE_DIR}
    PROTOC_OUT_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
protobuf_generate(${generate})
protobuf_generate(${generate} LANGUAGE grpc
  PROTOS environment.proto health.proto learner.proto policy.proto replay.proto
  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
  PLUGIN protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
