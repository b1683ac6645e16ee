# The C++ linters.
channels:
  - conda-forge
dependencies:
  - clang-tools=22.1.0
  - clang=22.1.0
  - python=3.13
