#include "learner/pacer.h"
#include "learner/schedule.h"

namespace deguv {
namespace {

class PacedSchedule final : public Schedule {
 public:
  explicit PacedSchedule(Parts parts)
      : parts_(std::move(parts)),
        pacer_(parts_.config, parts_.horizon, parts_.epoch, parts_.start, Pacer::Replay::kLoading) {
  }

  Credit& credit() override { return pacer_; }

  void Receive(Delivery delivery) override {
    std::vector<uint64_t> leases;
    for (const Arrival& arrival : delivery.arrivals) {
      if (arrival.news) leases.push_back(arrival.news->lease());
      if (!arrival.episode) continue;
      parts_.admit(*arrival.episode);
      replay_ = Pacer::Replay::kReady;
    }
    pacer_.Settle(leases, delivery.total.frames, delivery.total.transitions,
                  delivery.caught_up ? replay_ : Pacer::Replay::kLoading);
  }

  bool UpdateDue() override { return pacer_.UpdateDue(); }

  void CountUpdate() override {
    pacer_.CountUpdate();
    if (counts().updates % parts_.config.publish_every == 0) parts_.publish(/*wait=*/false);
  }

  [[nodiscard]] Counts counts() const override { return pacer_.counts(); }
  [[nodiscard]] bool BudgetSpent() const override { return pacer_.BudgetSpent(); }

 private:
  const Parts parts_;
  Pacer pacer_;
  Pacer::Replay replay_ = Pacer::Replay::kEmpty;
};

}  // namespace

std::unique_ptr<Schedule> MakePacedSchedule(Schedule::Parts parts) {
  return std::make_unique<PacedSchedule>(std::move(parts));
}

}  // namespace deguv
