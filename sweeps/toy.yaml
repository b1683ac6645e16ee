# Every algorithm on a task that takes seconds: a check of them, and of `sweep` and `report`.
task: toy/Spot
seed: [1, 2, 3]
algorithm: [deguv, madi, madi-sac, svea, sgqn, soda, curl, drq, drqv2, rad, sac, simgrl]
frames: 3000
eval_every: 500
final_episodes: 40
image_size: 16
batch_size: 32
overlay_images: 64
random_transitions: 500
# Each decision is a problem of its own.
action_repeat: 1
episode_frames: 5
long_episode_every: 0
command_history: false
discount: 0
n_step: 1
