# robosuite/Lift as a task file, with a cube of one size.
scene: robosuite/Lift
camera: agentview

controller:
  type: operational_space
  joints: [robot0_joint1, robot0_joint2, robot0_joint3, robot0_joint4, robot0_joint5,
           robot0_joint6, robot0_joint7]
  site: gripper0_grip_site
gripper:
  actuators: [gripper0_gripper_finger_joint1, gripper0_gripper_finger_joint2]
  open: [0.04, -0.04]
  closed: [0, 0]

horizon: 500

reset:
  joints:
    robot0_joint1: {mean: 0, deviation: 0.02}
    robot0_joint2: {mean: 0.19635, deviation: 0.02}
    robot0_joint3: {mean: 0, deviation: 0.02}
    robot0_joint4: {mean: -2.61799, deviation: 0.02}
    robot0_joint5: {mean: 0, deviation: 0.02}
    robot0_joint6: {mean: 2.94159, deviation: 0.02}
    robot0_joint7: {mean: 0.7854, deviation: 0.02}
    gripper0_finger_joint1: 0.020833
    gripper0_finger_joint2: -0.020833
  bodies:
    cube_main: {x: [-0.03, 0.03], y: [-0.03, 0.03], z: 0.83, yaw: [0, 6.28319]}

reward:
  - {distance: [gripper0_grip_site, cube_main], falloff: 10, weight: 0.4444444}
  - contact:
      - [gripper0_finger1_pad_collision, cube_main]
      - [gripper0_finger2_pad_collision, cube_main]
    weight: 0.1111111
success: {height: cube_main, above: 0.84}
success_reward: 1

quick: {episode_frames: 60, long_episode_every: 10}
