// The graph, on Cyclone DDS. ROS 2 puts "rt" before a topic's name.

#include <arpa/inet.h>
#include <dds/dds.h>
#include <ifaddrs.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "dds/messages.h"
#include "ros/graph.h"

namespace deguv::ros {
namespace {

using Image = sensor_msgs_msg_dds__Image_;

constexpr int kHistory = 4;
constexpr dds_duration_t kLongestBlock = DDS_MSECS(5);
constexpr dds_duration_t kFarewell = DDS_MSECS(200);

// A picture arrives as one burst, which must fit the socket's buffer and the writer's window.
constexpr const char* kBuffers = R"(<Internal><SocketReceiveBufferSize max="16MiB"/></Internal>,)";

dds_entity_t Check(dds_return_t result, const std::string& action) {
  if (result < 0) throw std::runtime_error("DDS cannot " + action + ": " + dds_strretcode(result));
  return result;
}

// Volatile, so that nothing said before we joined can enable motion.
auto Qos(dds_reliability_kind_t reliability) {
  std::unique_ptr<dds_qos_t, decltype(&dds_delete_qos)> qos(dds_create_qos(), dds_delete_qos);
  dds_qset_reliability(qos.get(), reliability, kLongestBlock);
  dds_qset_durability(qos.get(), DDS_DURABILITY_VOLATILE);
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, kHistory);
  return qos;
}

// Keeping to the loopback interface would hide us from peers with their default settings, and
// Cyclone DDS 11 hears announcements only at the address that it has chosen.
std::string LocalDiscovery() {
  ifaddrs* first = nullptr;
  Check(getifaddrs(&first), "list this machine's addresses");
  std::string peers;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET) continue;
    const in_addr address = reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr;
    peers += std::string("<Peer address='") + inet_ntoa(address) + "'/>";
  }
  freeifaddrs(first);
  return "<General><AllowMulticast>false</AllowMulticast></General>"
         "<Discovery><SPDPInterval>1s</SPDPInterval><ParticipantIndex>auto</ParticipantIndex>"
         "<MaxAutoParticipantIndex>32</MaxAutoParticipantIndex><Peers>" +
         peers + "</Peers></Discovery>";
}

struct Domain {
  explicit Domain(const Topics& topics) {
    const char* own = std::getenv("CYCLONEDDS_URI");
    const std::string config = std::string(kBuffers) + (topics.local     ? LocalDiscovery()
                                                        : own != nullptr ? own
                                                                         : "");
    id = Check(dds_create_domain(topics.domain, config.c_str()), "start");
  }
  Domain(const Domain&) = delete;
  ~Domain() { dds_delete(id); }

  dds_entity_t id;
};

template <typename Message>
class Subscription {
 public:
  Subscription(dds_entity_t participant, dds_entity_t waitset, const dds_topic_descriptor_t& type,
               const std::string& name)
      : participant_(participant),
        waitset_(waitset),
        type_(type),
        name_(name),
        topic_(Check(dds_create_topic(participant, &type, ("rt" + name).c_str(), nullptr, nullptr),
                     "use " + name)) {
    Open(DDS_RELIABILITY_RELIABLE);
  }

  void ForEach(const auto& use) {
    // A reliable reader gets a picture's lost pieces again, but cannot hear a best-effort writer.
    dds_requested_incompatible_qos_status_t refused{};
    dds_get_requested_incompatible_qos_status(reader_, &refused);
    if (refused.total_count > 0 && refused.last_policy_id == DDS_RELIABILITY_QOS_POLICY_ID) {
      dds_delete(reader_);
      Open(DDS_RELIABILITY_BEST_EFFORT);
    }
    while (true) {
      void* memory = dds_alloc(sizeof(Message));
      const std::shared_ptr<Message> message(
          static_cast<Message*>(memory),
          [type = &type_](void* m) { dds_sample_free(m, type, DDS_FREE_ALL); });
      dds_sample_info_t info;
      if (Check(dds_take(reader_, &memory, &info, 1, 1), "read " + name_) == 0) return;
      if (info.valid_data) use(message);
    }
  }

 private:
  void Open(dds_reliability_kind_t reliability) {
    reader_ = Check(dds_create_reader(participant_, topic_, Qos(reliability).get(), nullptr),
                    "subscribe to " + name_);
    Check(dds_waitset_attach(waitset_, dds_create_readcondition(reader_, DDS_ANY_STATE), 0),
          "wait for " + name_);
  }

  const dds_entity_t participant_, waitset_;
  const dds_topic_descriptor_t& type_;
  const std::string name_;
  const dds_entity_t topic_;
  dds_entity_t reader_ = 0;
};

Picture PictureOf(const std::shared_ptr<Image>& image) {
  const auto [seconds, fraction] = image->header.stamp;
  return {.stamp = std::chrono::seconds(seconds) + nanoseconds(fraction),
          .plane = {image->encoding,
                    image->width,
                    image->height,
                    image->step,
                    {reinterpret_cast<const char*>(image->data._buffer), image->data._length},
                    image->is_bigendian != 0},
          .owner = image};
}

class DdsGraph final : public Graph {
 public:
  explicit DdsGraph(const Topics& topics)
      : topics_(topics),
        domain_(topics),
        participant_(Check(dds_create_participant(topics.domain, nullptr, nullptr), "join")),
        waitset_(Check(dds_create_waitset(participant_), "wait")),
        colour_(participant_, waitset_, sensor_msgs_msg_dds__Image__desc, topics.colour),
        depth_(participant_, waitset_, sensor_msgs_msg_dds__Image__desc, topics.depth),
        info_(participant_, waitset_, sensor_msgs_msg_dds__CameraInfo__desc, topics.info) {
    if (topics.prefix.empty()) return;
    enable_.emplace(participant_, waitset_, std_msgs_msg_dds__Bool__desc,
                    topics.prefix + "/enable");
    twist_ = Advertise(geometry_msgs_msg_dds__TwistStamped__desc, "/twist");
    delta_pose_ = Advertise(geometry_msgs_msg_dds__PoseStamped__desc, "/delta_pose");
    gripper_ = Advertise(std_msgs_msg_dds__Float64__desc, "/gripper");
    masked_ = Advertise(sensor_msgs_msg_dds__Image__desc, "/masked_image");
  }
  // The last twist is a stop, which must arrive.
  ~DdsGraph() override { dds_wait_for_acks(twist_, kFarewell); }

  Inbox Take(nanoseconds wait) override {
    Check(dds_waitset_wait(waitset_, nullptr, 0, std::max<int64_t>(0, wait.count())), "wait");
    Inbox inbox;
    colour_.ForEach([&](const auto& image) { inbox.colour.push_back(PictureOf(image)); });
    depth_.ForEach([&](const auto& image) { inbox.depth.push_back(PictureOf(image)); });
    info_.ForEach([&](const auto& info) {
      inbox.info = {info->width, info->height, {info->k[0], info->k[4], info->k[2], info->k[5]}};
    });
    if (enable_) enable_->ForEach([&](const auto& flag) { inbox.enable.push_back(flag->data); });
    return inbox;
  }

  void SendTwist(const Twist& twist) override {
    const auto& [v, w] = twist;
    Send(twist_,
         geometry_msgs_msg_dds__TwistStamped_{Header(), {{v[0], v[1], v[2]}, {w[0], w[1], w[2]}}});
  }

  void SendDeltaPose(const Twist& twist, double seconds) override {
    const auto& [v, w] = twist;
    const double speed = std::hypot(w[0], w[1], w[2]);
    const double scale = speed > 0 ? std::sin(speed * seconds / 2) / speed : 0;
    Send(delta_pose_,
         geometry_msgs_msg_dds__PoseStamped_{
             Header(),
             {{v[0] * seconds, v[1] * seconds, v[2] * seconds},
              {w[0] * scale, w[1] * scale, w[2] * scale, std::cos(speed * seconds / 2)}}});
  }

  void SendGripper(double closure) override { Send(gripper_, std_msgs_msg_dds__Float64_{closure}); }

  void SendMasked(const std::vector<uint8_t>& rgb, int size, nanoseconds stamp) override {
    std::string encoding = "rgb8";
    std::string no_frame;
    const auto side = static_cast<uint32_t>(size);
    const uint32_t bytes = 3 * side * side;
    Send(masked_, Image{{Stamp(stamp.count()), no_frame.data()},
                        side,
                        side,
                        encoding.data(),
                        0,
                        3 * side,
                        {bytes, bytes, const_cast<uint8_t*>(rgb.data()), false}});
  }

 private:
  static builtin_interfaces_msg_dds__Time_ Stamp(dds_time_t time) {
    return {static_cast<int32_t>(time / DDS_NSECS_IN_SEC),
            static_cast<uint32_t>(time % DDS_NSECS_IN_SEC)};
  }
  std_msgs_msg_dds__Header_ Header() { return {Stamp(dds_time()), topics_.base_frame.data()}; }

  // A listener that lags must not end the node. The next message replaces this one.
  static void Send(dds_entity_t writer, const auto& message) {
    if (const dds_return_t result = dds_write(writer, &message); result != DDS_RETCODE_TIMEOUT)
      Check(result, "publish");
  }

  [[nodiscard]] dds_entity_t Advertise(const dds_topic_descriptor_t& type, const char* leaf) const {
    const std::string name = topics_.prefix + leaf;
    const dds_entity_t topic =
        Check(dds_create_topic(participant_, &type, ("rt" + name).c_str(), nullptr, nullptr),
              "use " + name);
    return Check(
        dds_create_writer(participant_, topic, Qos(DDS_RELIABILITY_RELIABLE).get(), nullptr),
        "advertise " + name);
  }

  Topics topics_;
  const Domain domain_;  // Deleting it deletes every other entity.
  const dds_entity_t participant_, waitset_;
  Subscription<Image> colour_, depth_;
  Subscription<sensor_msgs_msg_dds__CameraInfo_> info_;
  std::optional<Subscription<std_msgs_msg_dds__Bool_>> enable_;
  dds_entity_t twist_ = 0, delta_pose_ = 0, gripper_ = 0, masked_ = 0;
};

}  // namespace

Graph* DeguvJoinGraph(const Topics& topics) { return new DdsGraph(topics); }

}  // namespace deguv::ros
