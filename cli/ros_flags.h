// The options of commands that join a ROS 2 graph.
#pragma once

#include "cli/command.h"
#include "ros/graph.h"

namespace deguv {

class RosFlags {
 public:
  void Declare(Flags& flags);
  // For a command that has topics of its own.
  void DeclareOwn(Flags& flags);

  [[nodiscard]] absl::StatusOr<std::unique_ptr<ros::Graph>> Join() const;

 private:
  ros::Topics topics_{.colour = "/camera/camera/color/image_raw",
                      .depth = "/camera/camera/aligned_depth_to_color/image_raw",
                      .info = "/camera/camera/color/camera_info"};
  bool own_ = false, subnet_ = false;
};

}  // namespace deguv
