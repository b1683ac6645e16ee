# MaDi's robot experiment, in simulation.
preset: authors
seed: [1, 2, 3, 4, 5]
task: ur5/VisualReacher
reward: [dense, sparse]
algorithm: [madi, svea, rad, sac]
