# Fast DDS comes from the system, as Cyclone DDS does.
find_library(FAST_DDS fastrtps PATH_SUFFIXES x86_64-linux-gnu)
if(FAST_DDS AND TARGET system_headers)
  add_library(fast_dds MODULE rehearsal/fast_dds.cc)
  set_target_properties(fast_dds PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} SKIP_BUILD_RPATH ON)
  target_link_libraries(fast_dds PRIVATE system_headers ${FAST_DDS})
endif()
