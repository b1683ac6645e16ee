#include "cli/ros_flags.h"

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/console.h"
#include "ros/join.h"

namespace deguv {
namespace {

constexpr int kLargestDomain = 232;

absl::Status MakeAbsolute(std::string& name) {
  const std::string_view inner = absl::StripSuffix(absl::StripPrefix(name, "/"), "/");
  for (const std::string_view word : absl::StrSplit(inner, '/')) {
    const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
    if (word.empty() || absl::ascii_isdigit(word[0]) || !std::ranges::all_of(word, allowed))
      return Invalid("'", name, "' is not a ROS 2 topic name");
  }
  name = absl::StrCat("/", inner);
  return absl::OkStatus();
}

}  // namespace

void RosFlags::Declare(Flags& flags) {
  flags.Text("--colour-topic", topics_.colour, "sensor_msgs/Image, in rgb8 or bgr8");
  flags.Text("--depth-topic", topics_.depth,
             "sensor_msgs/Image aligned with it, in 16UC1 or 32FC1");
  flags.Text("--info-topic", topics_.info, "sensor_msgs/CameraInfo of the colour");
  flags.Switch("--subnet", subnet_,
               "Look for the graph on other machines too; DDS lets any of them enable motion");
}

void RosFlags::DeclareOwn(Flags& flags) {
  own_ = true;
  topics_.prefix = "/deguv";
  topics_.base_frame = "panda_link0";
  flags.Text("--namespace", topics_.prefix,
             "Of enable, twist, delta_pose, gripper and masked_image");
  flags.Text("--base-frame", topics_.base_frame, "The frame_id of the commands");
}

absl::StatusOr<std::unique_ptr<ros::Graph>> RosFlags::Join() const {
  ros::Topics topics = topics_;
  for (std::string* name : {&topics.colour, &topics.depth, &topics.info})
    RETURN_IF_ERROR(MakeAbsolute(*name));
  if (own_) RETURN_IF_ERROR(MakeAbsolute(topics.prefix));
  topics.local = !subnet_;
  const char* domain = std::getenv("ROS_DOMAIN_ID");
  if (domain != nullptr && *domain != '\0' &&
      (!absl::SimpleAtoi(domain, &topics.domain) || topics.domain < 0 ||
       topics.domain > kLargestDomain))
    return Invalid("ROS_DOMAIN_ID is '", domain, "', not a number from 0 to ", kLargestDomain);
  ASSIGN_OR_RETURN(auto graph, ros::Join(topics));
  Log("joined ROS 2 domain ", topics.domain, subnet_ ? " on the subnet" : " on this machine",
      "; reading ", topics.colour, " and ", topics.depth);
  if (own_) Log("nothing moves until ", topics.prefix, "/enable is true");
  return graph;
}

}  // namespace deguv
