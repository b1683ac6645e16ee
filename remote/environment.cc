#include "remote/environment.h"

#include <algorithm>
#include <cmath>

#include "absl/time/clock.h"
#include "common/console.h"
#include "common/random.h"
#include "common/status.h"
#include "serving/wire.h"

namespace deguv {
namespace {

constexpr absl::Duration kEndingDeadline = absl::Seconds(2);
constexpr float kLargestNumber = 1e6;  // What a chunk may hold.

class RemoteEnvironment final : public Environment {
 public:
  RemoteEnvironment(RemoteLink link, proto::Offer offer, Rig rig, const Config& config)
      : link_(std::move(link)),
        stub_(proto::Environment::NewStub(link_.peer.channel())),
        offer_(std::move(offer)),
        rig_(std::move(rig)),
        framing_{rig_.camera, config.blend_depth, offer_.has_depth()},
        action_repeat_(config.action_repeat),
        frame_(config.image_size) {}
  ~RemoteEnvironment() override { End(); }

  absl::Status Reset(uint64_t seed, int /*scene*/) override {
    End();
    proto::ResetRequest request;
    request.set_episode(episode_ = UniqueId());
    request.set_seed(static_cast<uint32_t>(seed));
    request.set_name(offer_.name());
    proto::Observation seen;
    RETURN_IF_ERROR(link_.peer.Call(
        [&](grpc::ClientContext& context) { return stub_->Reset(&context, request, &seen); },
        link_.stop));
    steps_ = 0;
    lost_ = false;
    sums_.assign(rig_.grippers(), 0);
    return Take(seen);
  }

  Outcome Step(std::span<const float> action) override {
    rig_.SumCommands(action.data(), 1, sums_.data());
    const proto::StepReply reply = Ask(action, /*look=*/++steps_ % action_repeat_ == 0);
    return {.reward = reply.reward(),
            .success = reply.has_success() ? std::optional(reply.success()) : std::nullopt,
            .terminal = reply.terminated(),
            .truncated = reply.truncated(),
            .diverged = lost_};
  }

  void Render(Frame& frame) override {
    if (!seen_) Ask({}, /*look=*/true);
    frame = frame_;
  }

  void End() override {
    if (episode_ == 0) return;
    proto::EndRequest request;
    request.set_episode(std::exchange(episode_, 0));
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + kEndingDeadline));
    proto::EndReply ignored;
    stub_->End(&context, request, &ignored);
  }

  [[nodiscard]] std::vector<float> SummedCommands() const override { return sums_; }
  [[nodiscard]] std::vector<float> Proprioception() const override { return proprioception_; }
  [[nodiscard]] std::vector<Subject> Subjects() const override { return {}; }
  [[nodiscard]] std::vector<double> Positions() const override { return {}; }
  void SetPositions(std::span<const double> /*positions*/) override {}

 private:
  proto::StepReply Ask(std::span<const float> action, bool look) {
    proto::StepRequest request;
    request.set_episode(episode_);
    for (const float value : action) request.add_action(std::clamp(value, -1.0F, 1.0F));
    request.set_wants_observation(look);
    proto::StepReply reply;
    seen_ = false;
    absl::Status status = link_.peer.Call(
        [&](grpc::ClientContext& context) { return stub_->Step(&context, request, &reply); },
        link_.stop, {.patience = absl::ZeroDuration()});
    if (status.ok() && !(std::abs(reply.reward()) * action_repeat_ <= kLargestNumber))
      status = Invalid("the ", link_.peer.name(), " gave a reward of ", reply.reward());
    if (status.ok() && (look || reply.has_observation())) status = Take(reply.observation());
    if (!status.ok() && !absl::IsCancelled(status)) Log(status.message());
    lost_ |= !status.ok();
    return reply;
  }

  absl::Status Take(const proto::Observation& seen) {
    const std::string source = "the " + link_.peer.name();
    const auto& numbers = seen.proprioception();
    if (std::cmp_not_equal(numbers.size(), offer_.proprioception()) ||
        !std::ranges::all_of(numbers, [](float x) { return std::abs(x) <= kLargestNumber; })) {
      return Invalid(source, ": its proprioception must be ", offer_.proprioception(),
                     " numbers within 1e6");
    }
    RETURN_IF_ERROR(Within(source, Fit(ShotOf(seen), framing_, frame_)));
    proprioception_.assign(numbers.begin(), numbers.end());
    seen_ = true;
    return absl::OkStatus();
  }

  const RemoteLink link_;
  const std::unique_ptr<proto::Environment::Stub> stub_;
  const proto::Offer offer_;
  const Rig rig_;
  const Framing framing_;
  const int action_repeat_;

  uint64_t episode_ = 0;
  int steps_ = 0;
  bool seen_ = false;  // Whether `frame_` shows the present.
  bool lost_ = false;
  Frame frame_;
  std::vector<float> sums_, proprioception_;
};

}  // namespace

std::unique_ptr<Environment> MakeRemoteEnvironment(RemoteLink link, const proto::Offer& offer,
                                                   const Rig& rig, const Config& config) {
  return std::make_unique<RemoteEnvironment>(std::move(link), offer, rig, config);
}

}  // namespace deguv
