# The experiment that Compose runs. `./run list --keys` explains every key.
preset: quick
seed: 1
