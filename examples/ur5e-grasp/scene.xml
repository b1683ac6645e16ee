<!-- A table and a cube. task.yaml adds the camera and the robot, which brings a light. -->
<mujoco>
  <option timestep="0.0025" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <visual>
    <headlight ambient=".3 .3 .3" diffuse=".3 .3 .3"/>
  </visual>
  <worldbody>
    <geom name="floor" type="plane" pos="0 0 -.8" size="3 3 1" rgba=".5 .45 .4 1"/>
    <geom name="wall" type="plane" pos="-2 0 0" zaxis="1 0 0" size="3 3 1" rgba=".6 .6 .6 1"/>
    <geom name="table" type="box" pos="-.1 0 -.025" size=".55 .4 .025" rgba=".8 .8 .75 1"/>
    <site name="robot_base" pos="-.5 0 0" group="3"/>
    <body name="cube" pos="0 0 .02">
      <freejoint/>
      <geom type="box" size=".02 .02 .02" rgba=".8 .15 .1 1"/>
    </body>
  </worldbody>
</mujoco>
