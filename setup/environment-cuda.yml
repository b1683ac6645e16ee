# What the CUDA build adds to environment.yml, or replaces in it.
channels:
  - conda-forge
dependencies:
  - cuda-cudart-dev=13.0
  - cuda-nvcc=13.0
  - cuda-version=13.0
  - libtorch=2.10.0=cuda130_mkl*
