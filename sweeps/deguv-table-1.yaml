# The DeGuV paper's Tables I and II.
preset: authors
seed: [1, 2, 3]
task: [robosuite/Lift, robosuite/Door, robosuite/NutAssemblyRound, robosuite/TwoArmPegInHole]
algorithm: [deguv, madi, svea, sgqn, curl, drqv2]
