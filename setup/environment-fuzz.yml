# What libFuzzer's build adds to environment.yml.
channels:
  - conda-forge
dependencies:
  - clangxx=22.1.0
  - compiler-rt=22.1.0
