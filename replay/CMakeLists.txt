deguv_library(replay
  SOURCES chunk.cc pictures.cc reader.cc records.cc segments.cc service.cc shard.cc store.cc
          writer.cc
  USES deguv_network deguv_proto zstd::libzstd_shared)
set_source_files_properties(pictures.cc PROPERTIES COMPILE_OPTIONS -O3)
