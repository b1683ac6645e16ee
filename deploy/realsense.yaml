# ros2 launch realsense2_camera rs_launch.py config_file:=deploy/realsense.yaml
rgb_camera.color_profile: 640x480x30
depth_module.depth_profile: 640x480x30
align_depth.enable: true
enable_sync: true # Colour and depth then share a time stamp.
# The filters that the DeGuV paper used.
spatial_filter.enable: true
temporal_filter.enable: true
hole_filling_filter.enable: true
