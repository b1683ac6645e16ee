# DeGuV on Lift beside its baselines and without each part, early and at four times that.
seed: [1, 2, 3]
frames: [60000, 240000]
final_modes: all
variants:
  - {algorithm: [deguv, madi, svea, drqv2]}
  - {encoder_input: depth}
  - {masker: none}
  - {auxiliary_loss: none}
