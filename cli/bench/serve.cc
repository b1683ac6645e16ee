// `deguv bench serve`: the time from pictures to an action, on one core, directly and through gRPC.

#include "absl/strings/str_format.h"
#include "cli/bench/stopwatch.h"
#include "cli/commands.h"
#include "common/machine.h"
#include "common/random.h"
#include "proto/policy.grpc.pb.h"
#include "serving/service.h"
#include "serving/wire.h"

namespace deguv {
namespace {

// Noise, about the depth that the policy expects.
proto::Observation Pictures(const Card& card, int width, int height) {
  Random random(0);
  const double typical = 1000 * std::max(0.1, card.rig.camera.typical_depth);
  std::vector<uint16_t> depth(static_cast<size_t>(width) * height);
  std::string colour(3 * depth.size(), '\0');
  for (uint16_t& value : depth) value = static_cast<uint16_t>(typical * random.Uniform(0.5, 1.5));
  for (char& value : colour) value = static_cast<char>(random.Below(256));
  proto::Observation seen;
  const auto fill = [&](proto::Picture& picture, const char* encoding, std::string_view bytes) {
    picture.set_encoding(encoding);
    picture.set_width(width);
    picture.set_height(height);
    picture.set_data(bytes);
  };
  fill(*seen.mutable_colour(), "rgb8", colour);
  fill(*seen.mutable_depth(), "16UC1",
       {reinterpret_cast<const char*>(depth.data()), 2 * depth.size()});
  seen.mutable_proprioception()->Resize(card.proprioception, 0);
  return seen;
}

class BenchServe final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Required("FILE", file_, "A policy from `deguv export`");
    stopwatch_.Declare(flags);
  }

  absl::StatusOr<Output> Run(const std::stop_token& stop) override {
    StayOnOneCore();
    ASSIGN_OR_RETURN(const ExportedPolicy policy, ExportedPolicy::Read(file_));
    const Card& card = policy.card;
    ASSIGN_OR_RETURN(const auto server, ServePolicy(policy, card.framing(), kFreeLoopbackPort, {}));
    ASSIGN_OR_RETURN(const Peer peer, Peer::Connect("policy", server->address(), {}));
    const auto stub = proto::Policy::NewStub(peer.channel());
    Pilot pilot(policy);
    Frame frame(card.image_size);

    for (const bool camera : {false, true}) {
      proto::ActRequest request;
      request.set_client(1);
      const proto::Observation& seen = *request.mutable_observation() =
          Pictures(card, camera ? 640 : card.image_size, camera ? 480 : card.image_size);
      const std::string size = camera ? "_640x480" : "";
      RETURN_IF_ERROR(Time("direct" + size, stop, [&] {
        RETURN_IF_ERROR(Fit(ShotOf(seen), card.framing(), frame));
        return pilot.Act(frame, seen.proprioception());
      }));
      RETURN_IF_ERROR(Time("grpc" + size, stop, [&] {
        proto::ActReply reply;
        absl::Status status = peer.Call(
            [&](grpc::ClientContext& context) { return stub->Act(&context, request, &reply); },
            stop);
        request.set_decision(request.decision() + 1);
        return status;
      }));
    }
    return output_;
  }

 private:
  absl::Status Time(const std::string& name, const std::stop_token& stop,
                    absl::FunctionRef<absl::Status()> decide) {
    std::vector<double> times;
    absl::Status status;
    const auto timing = stopwatch_.Measure(
        [&] {
          const auto start = std::chrono::steady_clock::now();
          status.Update(decide());
          times.push_back(
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
          return 1;
        },
        stop);
    RETURN_IF_ERROR(status);
    times.erase(times.begin());  // The warm-up.
    std::ranges::sort(times);
    const double median = times[times.size() / 2];
    const double tail = times[times.size() * 99 / 100];
    output_.json[name] = {
        {"median_seconds", median}, {"p99_seconds", tail}, {"actions_per_second", timing.rate()}};
    absl::StrAppendFormat(&output_.text, "%-15s median %.3f ms, 99th percentile %.3f ms\n", name,
                          1000 * median, 1000 * tail);
    return absl::OkStatus();
  }

  std::string file_;
  Stopwatch stopwatch_;
  Output output_;
};

}  // namespace

CommandEntry BenchServeCommand() {
  return {"bench serve", "Time from pictures to an action on one core, directly and through gRPC",
          "deguv bench serve lift.onnx", std::make_unique<BenchServe>()};
}

}  // namespace deguv
