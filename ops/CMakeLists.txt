deguv_library(ops
  SOURCES adam.cc banded_conv.cc conv_stack.cc dense.cc device.cc frames.cc random.cc repeater.cc
          transfer.cc views.cc
          cpu/conv_plan.cc cpu/conv_runner.cc cpu/matmul.cc cpu/winograd.cc
  USES deguv_common libtorch deguv_gemm)
target_compile_options(deguv_ops PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O3;-fno-trapping-math>")
target_precompile_headers(deguv_ops PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/torch.h>")
# A loop vectorises only if everything in it is inlined, which GCC otherwise gives up on here.
set_source_files_properties(views.cc PROPERTIES
  COMPILE_OPTIONS "--param=early-inlining-insns=1000;--param=large-stack-frame=100000")
if(DEGUV_CUDA)
  add_library(deguv_cuda OBJECT cuda/convolve.cu cuda/graph.cc cuda/launch.cu)
  target_link_libraries(deguv_cuda PRIVATE deguv_common libtorch)
  target_compile_options(deguv_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  target_link_libraries(deguv_ops PRIVATE deguv_cuda)
endif()

deguv_library(gemm SOURCES cpu/gemm.cc USES hwy::hwy)
target_compile_options(deguv_gemm PRIVATE -O3)
if(DEGUV_SANITIZE STREQUAL address)
  # Watching its local arrays would keep the sums out of registers. Its operands are still checked.
  target_compile_options(deguv_gemm PRIVATE --param=asan-stack=0 -fno-sanitize-address-use-after-scope)
endif()

# LibTorch's headers are slow to compile, so every other target that uses them shares this copy.
function(deguv_use_torch_header target)
  if(target STREQUAL deguv_policy)
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/ops/torch.h)
  else()
    target_precompile_headers(${target} REUSE_FROM deguv_policy)
  endif()
endfunction()
