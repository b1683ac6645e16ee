# DeGuV on Lift beside its baselines and without each part. For the later budget, keep the replay
# and repeat with --set frames=240000.
seed: [1, 2, 3]
frames: 60000
final_modes: all
final_episodes: 10
eval_modes: train
variants:
  - {algorithm: [deguv, madi, svea, drqv2]}
  - {encoder_input: depth}
  - {masker: none}
  - {auxiliary_loss: none}
