# A task that needs colour: a depth mask, a colour mask, and depth alone.
task: robosuite/LiftRed
variants:
  - {seed: [1, 2, 3]}
  - {algorithm: madi}
  - {encoder_input: depth}
