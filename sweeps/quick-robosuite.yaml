# The DeGuV paper's four tasks, with all of their actions, at the size for a CPU.
variants:
  - {task: robosuite/Lift, controller: osc_pose, frames: 500000}
  - {task: [robosuite/Door, robosuite/NutAssemblyRound, robosuite/TwoArmPegInHole]}
