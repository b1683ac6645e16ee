# Finds the libraries of environment.yml and gives each a target.

# httplib sets this later, and the second configuration would then compile everything again.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED)
find_package(OpenSSL REQUIRED)
foreach(package absl Protobuf gRPC CLI11 Eigen3 embree GTest httplib hwy mujoco nlohmann_json
                prometheus-cpp yaml-cpp zstd)
  find_package(${package} CONFIG REQUIRED)
endforeach()

function(deguv_import name header)
  add_library(${name} INTERFACE)
  find_path(${name}_INCLUDE ${header} REQUIRED)
  target_include_directories(${name} SYSTEM INTERFACE ${${name}_INCLUDE})
  foreach(library ${ARGN})
    find_library(${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(${name} INTERFACE ${${library}_LIBRARY})
  endforeach()
endfunction()

# The packaged Abseil computes CRC-32C without the CPU's instruction.
deguv_import(checksum crc32c/crc32c.h crc32c)
deguv_import(ffmpeg libavcodec/avcodec.h avformat avcodec swscale avutil)

if(DEGUV_BUNDLE)
  # These come before the environment's own LibTorch.
  include_directories(BEFORE SYSTEM ${DEGUV_BUNDLE}/include)
  foreach(library c10 c10_cuda torch_cpu torch_cuda)
    set(${library}_LIBRARY ${DEGUV_BUNDLE}/lib/lib${library}.so)
  endforeach()
  # The bundle's launcher says where the libraries are.
  set(CMAKE_SKIP_RPATH ON)
  add_link_options(-Wl,--allow-shlib-undefined,--as-needed)
endif()

# LibTorch's own CMake package rewrites compiler flags and wants every CUDA library's headers.
deguv_import(libtorch ATen/ATen.h torch_cpu c10)
target_link_libraries(libtorch INTERFACE OpenMP::OpenMP_CXX)

if(DEGUV_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 120)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  set(CMAKE_CUDA_STANDARD 20)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  find_library(torch_cuda_LIBRARY torch_cuda REQUIRED)
  find_library(c10_cuda_LIBRARY c10_cuda REQUIRED)
  # Loading torch_cuda registers its operators, even if no symbol of it is named.
  target_link_libraries(libtorch INTERFACE
    "-Wl,--push-state,--no-as-needed,${torch_cuda_LIBRARY},--pop-state" ${c10_cuda_LIBRARY}
    CUDA::cudart)
  target_compile_definitions(libtorch INTERFACE DEGUV_CUDA)
endif()
