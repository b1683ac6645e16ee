# The Python that Reverb needs. setup/peers.py installs Reverb on top of it.
channels:
  - conda-forge
dependencies:
  - python=3.11
