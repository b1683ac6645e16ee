# Runs the Python tests and the plain PyTorch version of the update.
channels:
  - conda-forge
dependencies:
  - grpcio
  - numpy=2
  - pillow
  - protobuf
  - pytest
  - python=3.13
  - pytorch=2.10.0=cpu_mkl*
  - pyyaml
  - safetensors
  - scipy
  - types-pyyaml
  - mypy=1.20.0
  - ruff=0.15.9
