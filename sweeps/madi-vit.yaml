# MaDi and SVEA on a vision transformer.
preset: authors
seed: [1, 2, 3, 4, 5]
task: [dmc/ball_in_cup-catch, dmc/cartpole-balance, dmc/cartpole-swingup, dmc/finger-spin,
       dmc/walker-stand, dmc/walker-walk]
algorithm: [madi, svea]
encoder: vit
