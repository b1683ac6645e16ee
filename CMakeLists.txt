cmake_minimum_required(VERSION 3.25)
project(deguv VERSION 0.5.0 LANGUAGES CXX)

option(DEGUV_CUDA "Compile the CUDA kernels and link LibTorch's CUDA libraries" OFF)
set(DEGUV_BUNDLE "" CACHE PATH "For the GPU bundle: the folder of pip's torch package")
set(DEGUV_SANITIZE "" CACHE STRING "address, or fuzzer: that and the coverage that libFuzzer needs")
set(DEGUV_ASSETS "" CACHE PATH "Where the asset packages are unpacked")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The packaged Abseil links only with NDEBUG, so every build type defines it.
add_compile_definitions(NDEBUG)
add_compile_options(
  -O2 "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-fno-math-errno>")
include_directories(${PROJECT_SOURCE_DIR} SYSTEM ${PROJECT_BINARY_DIR}/generated)

include(setup/dependencies.cmake)

if(DEGUV_SANITIZE)
  add_compile_definitions(NDEBUG_SANITIZER)  # Or Abseil's tables differ from the packaged ones.
  add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=address
                      $<$<STREQUAL:${DEGUV_SANITIZE},fuzzer>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address)
  # Keeps out a header that is for an instrumented MuJoCo, and that GCC cannot compile.
  target_compile_definitions(mujoco::mujoco INTERFACE MUJOCO_INCLUDE_MJSAN_H_)
endif()

# Each folder is a library that names what it may use, so a wrong dependency fails to link.
function(deguv_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_library(deguv_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(deguv_${name} PUBLIC ${ARG_USES})
endfunction()

# Each file in a folder of parts registers itself under its name: see policy/parts.h.
function(deguv_part_names result folder)
  # Watching the folder finds a new file, and unlike CONFIGURE_DEPENDS leaves Ninja idle otherwise.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder})
  file(GLOB names ${PROJECT_SOURCE_DIR}/${folder}/*.cc)
  list(TRANSFORM names REPLACE ".*/(.*)\\.cc$" "\"\\1\"")
  list(JOIN names "," ${result})
  return(PROPAGATE ${result})
endfunction()

# Nothing names a part's symbols, so its objects go into every program that links the library.
function(deguv_parts library folder)
  file(GLOB sources ${folder}/*.cc)
  add_library(deguv_${folder} OBJECT ${sources})
  target_link_libraries(deguv_${folder} PRIVATE deguv_ops)
  target_link_libraries(deguv_${library} INTERFACE $<TARGET_OBJECTS:deguv_${folder}>)
  deguv_use_torch_header(deguv_${folder})
endfunction()

# Every header that the build writes, which clang-tidy needs.
add_custom_target(deguv_generated DEPENDS deguv_proto)

foreach(folder proto common media sim ops policy replay serving export remote ros actor learner
               report sweep cli python bench tests)
  add_subdirectory(${folder})
endforeach()
