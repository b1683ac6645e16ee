# DeGuV on Lift: as it is, as its paper prints it, without each part, and with depth as an input.
preset: paper
seed: [1, 2, 3]
variants:
  - {}
  - {target_encoder_rate: 0.01, augment_next: true, mask_twice: true, infonce_query: clean,
     infonce_negatives: one_step}
  - {masker: none}
  - {auxiliary_loss: none}
  - {masker: none, encoder_input: colour_and_depth}
  - {encoder_input: depth}
