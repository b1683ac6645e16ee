# Every algorithm on Lift, at the size for a CPU.
seed: [1, 2, 3]
algorithm: [deguv, madi, madi-sac, svea, sgqn, soda, curl, drq, drqv2, rad, sac, simgrl]
