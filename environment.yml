# Everything that the CPU build compiles with and links to. `./run` installs it.
name: deguv
channels:
  - conda-forge
dependencies:
  - cli11=2.7.2
  - cmake=4.4.4
  - cpp-httplib=0.43.2
  - eigen=5.0.1
  - embree=4.4.1
  - ffmpeg=8.1.1=lgpl*
  - gmock=1.17.0
  - gtest=1.17.0
  - gxx=14.4.0
  - libabseil=20260107.1
  - libcrc32c=1.1.2
  - libgrpc=1.80.0
  - libhwy=1.4.0
  - libmujoco=3.12.0
  - libprotobuf=6.33.5
  - libtorch=2.10.0=cpu_mkl*
  - nanobind=2.12.0
  - ninja=1.13.2
  - nlohmann_json=3.12.0
  - onnxruntime-cpp=1.24.2=*cpu
  - openssl=3
  - patchelf
  - pip
  - prometheus-cpp=1.3.0
  - python=3.13
  - sysroot_linux-64=2.28
  - yaml-cpp=0.8.0
  - zlib=1.3.2
  - zstd=1.5.7
