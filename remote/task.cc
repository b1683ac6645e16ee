#include "remote/task.h"

#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/cache.h"
#include "remote/environment.h"
#include "serving/card.h"

namespace deguv {
namespace {

constexpr int kPackFormat = 1;
constexpr uint32_t kLongestHorizon = 100'000, kMostProprioception = 1024;

// `quick` is otherwise sized for an arm that a single picture describes.
constexpr const char* kQuick = R"(
credit_window: 1000
final_episodes: 10
episode_frames: 0
long_episode_every: 0
)";
constexpr const char* kQuickWithoutHand = R"(
frame_stack: 3
command_history: false
noise_correlation: 0.5
discount: 0.98
)";

struct Whereabouts {
  std::string address = kUsualEnvironmentAddress;
  Network network;
  std::stop_token stop;
};

Whereabouts& Where() {
  static Whereabouts where;
  return where;
}

absl::StatusOr<RemoteLink> Connect() {
  ASSIGN_OR_RETURN(Peer peer, Peer::Connect("environment", Where().address, Where().network));
  return RemoteLink{std::move(peer), Where().stop};
}

absl::StatusOr<std::string> FetchPack() {
  ASSIGN_OR_RETURN(const RemoteLink link, Connect());
  const auto stub = proto::Environment::NewStub(link.peer.channel());
  proto::Offer offer;
  RETURN_IF_ERROR(link.peer.Call(
      [&](grpc::ClientContext& context) { return stub->GetOffer(&context, {}, &offer); },
      link.stop));
  const std::string bytes = offer.SerializeAsString();
  std::string pack;
  nlohmann::json::to_msgpack(
      {{"format", kPackFormat}, {"offer", nlohmann::json::binary({bytes.begin(), bytes.end()})}},
      pack);
  return pack;
}

absl::StatusOr<proto::Offer> Unpack(const std::string& pack) {
  try {
    const auto json = nlohmann::json::from_msgpack(pack);
    if (json.at("format") != kPackFormat)
      return Refused("its offer has format ", json["format"].dump(), ", and this deguv reads 1");
    const auto& bytes = json.at("offer").get_binary();
    if (proto::Offer offer; offer.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
      return offer;
    return Damaged("the record of its offer is damaged");
  } catch (const nlohmann::json::exception& error) {
    return Damaged("the record of its offer is damaged: ", error.what());
  }
}

TaskSettings SettingsFor(const proto::Offer& offer, const Rig& rig) {
  TaskSettings settings{.quick = kQuick};
  if (offer.single()) settings.always = "environments: 1\neval_every: 0\n";
  if (const double centre = std::round(10 * rig.camera.typical_depth) / 10; centre > 0)
    absl::StrAppend(&settings.always, "depth_centre: ", std::min(centre, 65.0));
  if (rig.actions.front().kind != "shift") settings.quick += kQuickWithoutHand;
  return settings;
}

absl::StatusOr<TaskInfo> Describe(const std::string& pack) {
  ASSIGN_OR_RETURN(const proto::Offer offer, Unpack(pack));
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("-_.", c); };
  if (offer.name().empty() || !std::ranges::all_of(offer.name(), plain))
    return Invalid("its name may hold only letters, digits, '-', '_' and '.'");
  if (offer.horizon() < 1 || offer.horizon() > kLongestHorizon)
    return Invalid("its horizon is ", offer.horizon(), ", not from 1 to ", kLongestHorizon);
  if (offer.proprioception() > kMostProprioception)
    return Invalid("it has over ", kMostProprioception, " numbers of proprioception");
  ASSIGN_OR_RETURN(const Rig rig, Within("its rig", ParseRig(offer.rig())));
  return TaskInfo{
      .name = absl::StrCat(kRemotePrefix, offer.name()),
      .modes = {"train"},
      .horizon = static_cast<int>(offer.horizon()),
      .summed_commands = rig.grippers(),
      .proprioception = static_cast<int>(offer.proprioception()),
      .settings = SettingsFor(offer, rig),
      .action_size = [size = rig.action_size()](const Config&) { return size; },
      .make = [offer, rig](const Config& config, const EnvironmentOptions&) -> MadeEnvironment {
        ASSIGN_OR_RETURN(RemoteLink link, Connect());
        return MakeRemoteEnvironment(std::move(link), offer, rig, config);
      },
      .files = pack,
      .rig = rig,
      .check =
          [offer](const Config& config) {
            if (offer.single() && config.environments > 1)
              return Invalid("it plays one episode at a time, so environments must be 1");
            if (offer.has_depth() || (config.masker != "depth" && config.encoder_input == "colour"))
              return absl::OkStatus();
            return Invalid(
                "it offers no depth; choose an algorithm that reads none, such as madi or drq");
          }};
}

absl::StatusOr<const TaskInfo*> Find(std::string_view name, std::string pack) {
  static Cache<TaskInfo> tasks;
  if (pack.empty()) {
    ASSIGN_OR_RETURN(pack, FetchPack());
  }
  ASSIGN_OR_RETURN(const TaskInfo* task,
                   Within(name, tasks.Get(pack, [&] { return Describe(pack); })));
  if (absl::EqualsIgnoreCase(name, task->name)) return task;
  return Invalid("the environment at ", Where().address, " is ", task->name, ", not ", name);
}

}  // namespace

void AddRemoteTasks(const std::stop_token& stop) {
  Where().stop = stop;
  RemoteTaskFinder() = Find;
}

void ReachRemoteTasksAt(const std::string& address, const Network& network) {
  Where().address = address;
  Where().network = network;
}

}  // namespace deguv
