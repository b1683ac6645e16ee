deguv_library(ros SOURCES driver.cc join.cc pairing.cc USES deguv_serving ${CMAKE_DL_LIBS})

# Cyclone DDS comes from the system, so it stays in a library that is loaded only when needed.
find_program(IDLC idlc)
find_library(DDSC ddsc PATH_SUFFIXES x86_64-linux-gnu)
find_path(DDS_HEADERS dds/dds.h)
if(NOT IDLC OR NOT DDSC OR NOT DDS_HEADERS OR DEGUV_BUNDLE)
  return()
endif()

# The system's headers must come after the compiler's own.
add_library(system_headers INTERFACE)
target_compile_options(system_headers INTERFACE
  -idirafter${DDS_HEADERS} -idirafter${DDS_HEADERS}/x86_64-linux-gnu)

enable_language(C)
set(generated ${PROJECT_BINARY_DIR}/generated/dds)
file(MAKE_DIRECTORY ${generated})
# ROS 2 matches types by name alone, so they carry no further description (-t).
add_custom_command(OUTPUT ${generated}/messages.c ${generated}/messages.h DEPENDS messages.idl
  COMMAND ${IDLC} -t -x final -W no-implicit-extensibility -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/messages.idl)
add_library(deguv_dds MODULE dds.cc ${generated}/messages.c)
set_target_properties(deguv_dds PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} SKIP_BUILD_RPATH ON)
target_link_libraries(deguv_dds PRIVATE system_headers ${DDSC} absl::status)
add_dependencies(deguv_generated deguv_dds)
