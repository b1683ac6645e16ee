# The MaDi paper's Table 2: its masker with no strong augmentation.
preset: authors
seed: [1, 2, 3, 4, 5]
task: [dmc/ball_in_cup-catch, dmc/cartpole-balance, dmc/cartpole-swingup, dmc/finger-spin,
       dmc/walker-stand, dmc/walker-walk]
algorithm: madi-sac
