# A UR5e with a Robotiq gripper picks up a cube. docs/task-files.md walks through this file.
scene: scene.xml
attach:
  - {file: "assets:menagerie/universal_robots_ur5e/ur5e.xml", to: robot_base}
  - {file: "assets:menagerie/robotiq_2f85/2f85.xml", to: attachment_site, prefix: hand_}
camera: {position: [0.45, 0, 0.5], look_at: [0, 0, 0.05], field_of_view: 40}

controller:
  type: operational_space
  joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint,
           wrist_1_joint, wrist_2_joint, wrist_3_joint]
  site: hand_pinch
gripper: {actuators: hand_fingers_actuator, open: 0, closed: 255}

control_rate: 20
horizon: 200
action_repeat: 2

reset:
  joints:
    shoulder_pan_joint: {mean: 2.84, deviation: 0.02}
    shoulder_lift_joint: {mean: -1.61, deviation: 0.02}
    elbow_joint: {mean: 2.09, deviation: 0.02}
    wrist_1_joint: -2.05
    wrist_2_joint: -1.571
    wrist_3_joint: -0.3
  bodies:
    cube: {x: [-0.03, 0.03], y: [-0.03, 0.03], yaw: [0, 6.283]}

reward:
  - {distance: [hand_pinch, cube], falloff: 10, weight: 0.45}
  - {contact: [[hand_left_pad, cube], [hand_right_pad, cube]], weight: 0.1}
success: {height: cube, above: 0.04}
success_reward: 1

quick: {frames: 80000, episode_frames: 60, long_episode_every: 10}
