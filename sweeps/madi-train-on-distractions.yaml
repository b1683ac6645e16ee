# Training among distractions. It sees the validation videos, and is scored on the test ones.
preset: authors
seed: [1, 2, 3, 4, 5]
task: [dmc/ball_in_cup-catch, dmc/cartpole-balance, dmc/cartpole-swingup, dmc/finger-spin,
       dmc/walker-stand, dmc/walker-walk]
train_mode: [video_hard, distracting_cs]
algorithm: [madi, svea]
