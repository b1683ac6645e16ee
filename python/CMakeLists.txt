# The package deguv, laid out in the build folder as it is in a wheel: `ninja deguv_python`.
set(DEGUV_OLDER_PYTHON "" CACHE PATH "For a wheel: the headers of a Python before 3.12")
file(GLOB nanobind ${CMAKE_PREFIX_PATH}/lib/python3.*/site-packages/nanobind)
file(GLOB headers ${CMAKE_PREFIX_PATH}/include/python3.*)
list(GET nanobind -1 nanobind)
set(package ${CMAKE_CURRENT_BINARY_DIR}/deguv)

# The module links all but the last two, which share the precompiled header of sim.
foreach(library common media proto replay serving sim report sweep)
  set_target_properties(deguv_${library} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endforeach()

function(deguv_module target headers folder suffix)
  add_library(${target} MODULE EXCLUDE_FROM_ALL
    native/module.cc native/replay.cc native/world.cc native/worlds.cc
    ${nanobind}/src/nb_combined.cpp)
  target_include_directories(${target} SYSTEM PRIVATE
    ${headers} ${nanobind}/include ${nanobind}/ext/robin_map/include)
  target_compile_definitions(${target} PRIVATE DEGUV_VERSION="${PROJECT_VERSION}" ${ARGN})
  target_compile_options(${target} PRIVATE -fno-strict-aliasing)
  target_link_libraries(${target} PRIVATE deguv_replay deguv_serving deguv_sim)
  target_link_options(${target} PRIVATE -Wl,--as-needed)  # Neither gRPC nor ONNX Runtime is.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX ${suffix}
    LIBRARY_OUTPUT_DIRECTORY ${folder} CXX_VISIBILITY_PRESET hidden)
endfunction()

deguv_module(deguv_native ${headers} ${package} .abi3.so Py_LIMITED_API=0x030C0000)
if(DEGUV_OLDER_PYTHON)
  deguv_module(deguv_older_native ${DEGUV_OLDER_PYTHON} ${CMAKE_CURRENT_BINARY_DIR}/older .so)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS deguv)
file(GLOB sources deguv/*.py deguv/*.pyi deguv/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

set(protos proto/camera.proto proto/environment.proto proto/policy.proto)
list(TRANSFORM protos PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(OUTPUT ${package}/messages.binpb DEPENDS ${protos}
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} -o${package}/messages.binpb ${protos})
add_custom_target(deguv_python ALL DEPENDS deguv_native ${package}/messages.binpb)
