<!-- One of each thing that the renderer draws. -->
<mujoco>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1=".3 .5 .7" rgb2="0 0 0" width="64" height="64"/>
    <texture name="flat" type="2d" builtin="checker" rgb1=".9 .7 .1" rgb2=".1 .3 .6" width="64" height="64"/>
    <texture name="cube" type="cube" builtin="checker" rgb1=".9 .2 .2" rgb2=".2 .8 .3" width="64" height="64"/>
    <material name="floor" texture="flat" texuniform="true" reflectance=".3"/>
    <material name="wrapped" texture="flat"/>
    <material name="cubed" texture="cube"/>
    <material name="glowing" emission=".8" rgba=".2 .9 .4 1"/>
  </asset>
  <worldbody>
    <light pos="1 -1 3" dir="-.3 .3 -1"/>
    <geom type="plane" size="0 0 .05" material="floor"/>
    <site name="hook" pos="-.3 -.3 .9" size=".06" rgba="1 0 1 1"/>
    <body name="box" pos="-.3 -.3 .2">
      <joint name="slide" type="slide"/>
      <geom type="box" size=".15 .15 .15" material="wrapped"/>
      <site name="eye" pos="0 0 .15"/>
    </body>
    <body name="ball" pos=".3 -.3 .2"><freejoint/><geom size=".17" material="wrapped"/></body>
    <body name="drum" pos=".3 .3 .2"><freejoint/><geom type="cylinder" size=".15 .2" material="wrapped"/></body>
    <body name="pill" pos="-.3 .3 .5"><freejoint/><geom type="capsule" size=".12 .2" material="cubed"/></body>
    <body name="egg" pos=".3 .3 .7"><freejoint/><geom type="ellipsoid" size=".1 .2 .15" material="glowing"/></body>
    <body name="pane" pos=".55 0 .45"><freejoint/><geom type="box" size=".02 .2 .15" rgba=".2 .6 1 .3"/></body>
  </worldbody>
  <tendon>
    <spatial width=".025" rgba="1 .5 0 1"><site site="hook"/><site site="eye"/></spatial>
  </tendon>
  <actuator><motor name="slide" joint="slide"/></actuator>
</mujoco>
