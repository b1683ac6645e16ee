"""Stand-ins for a robot and its camera, which share no controller and no DDS with deguv."""
