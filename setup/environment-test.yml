# Runs the Python tests and the plain PyTorch version of the update.
channels:
  - conda-forge
dependencies:
  - grpcio
  - numpy=2
  - pillow
  - pip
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
  - pip:
      - cyclonedds==11.0.1
      - gymnasium==1.3.0
      - mujoco==3.12.0
      - onnx==1.22.0
      - onnxruntime==1.24.2
      - pygame-ce==2.5.6
      - rosbags==0.11.11
