# The MaDi paper's main results. Each of the four tables is one mode of these runs.
preset: authors
seed: [1, 2, 3, 4, 5]
task: [dmc/ball_in_cup-catch, dmc/cartpole-balance, dmc/cartpole-swingup, dmc/finger-spin,
       dmc/walker-stand, dmc/walker-walk]
algorithm: [madi, svea, sgqn, soda, rad, drq, sac]
