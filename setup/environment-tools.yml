# The programs that the tests of the cluster and of its deployment use.
channels:
  - conda-forge
dependencies:
  - docker-compose
  - grpcurl
  - kubernetes-helm
  - pip
  - prometheus
  - python=3.13
  - shellcheck
