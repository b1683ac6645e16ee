// Some worlds of one task, stepped together with the interpreter's lock released.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <Eigen/ThreadPool>
#include <cmath>

#include "common/status.h"
#include "common/text.h"
#include "python/native/binding.h"
#include "python/native/world.h"

namespace deguv {
namespace {

constexpr int kLargestPicture = 2048, kMostWorlds = 4096;

template <typename T>
using Numbers = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

absl::StatusOr<Experiment> Configure(const std::string& yaml, const Settings& more,
                                     const std::string& files, std::optional<int> image_size) {
  ASSIGN_OR_RETURN(Settings settings, ParseSettings(yaml));
  settings.insert(settings.end(), more.begin(), more.end());
  ASSIGN_OR_RETURN(Experiment experiment, Experiment::Make(settings, files));
  // No network has to fit it, so it may pass the key's limit.
  int& size = experiment.config.image_size = image_size.value_or(experiment.config.image_size);
  if (size < 8 || size > kLargestPicture)
    return Invalid("image_size must be from 8 to ", kLargestPicture);
  return experiment;
}

class Worlds {
 public:
  // With no `count` there is one world, and arrays have no dimension for it.
  Worlds(const std::string& yaml, const Settings& settings, const nb::bytes& files,
         std::optional<int> image_size, const std::string& mode, bool randomise,
         std::optional<int> count, int threads)
      : experiment_(OrRaise(Configure(yaml, settings, {files.c_str(), files.size()}, image_size))),
        actions_(experiment_.task->action_size(experiment_.config)),
        batched_(count.has_value()) {
    const int worlds = count.value_or(1);
    if (worlds < 1 || worlds > kMostWorlds)
      Raise(Invalid("num_envs must be from 1 to ", kMostWorlds));
    EnvironmentOptions options{.mode = OrRaise(Choose("mode", mode, experiment_.task->AllModes())),
                               .appearances = experiment_.appearances(),
                               .training = randomise};
    for (int i = 0; i < worlds; ++i) worlds_.push_back(OrRaise(World::Make(experiment_, options)));
    if (const int helpers = std::min(threads, worlds) - 1; helpers > 0) pool_.emplace(helpers);
  }

  [[nodiscard]] nb::dict Sizes() const {
    const auto& [config, task] = experiment_;
    const int proprioception = config.proprioception ? task->proprioception : 0;
    nb::dict sizes;
    sizes["image"] = config.image_size;
    sizes["stack"] = config.frame_stack;
    sizes["action"] = actions_;
    sizes["commands"] = task->LayoutFor(config).state_size - proprioception;
    sizes["proprioception"] = proprioception;
    sizes["decisions"] = (task->horizon + config.action_repeat - 1) / config.action_repeat;
    sizes["decision_rate"] =
        std::lround(worlds_[0].environment().Describe().control_rate / config.action_repeat);
    return sizes;
  }

  nb::dict Reset(const std::vector<std::optional<uint64_t>>& seeds) {
    if (seeds.size() != worlds_.size()) Raise(Invalid("there must be ", worlds_.size(), " seeds"));
    const Turn turn(*this);
    Raise(ForEach([&](size_t i) { return worlds_[i].Reset(seeds[i]); }));
    started_ = true;
    return Observe();
  }

  // In a batch, a world whose episode is over starts another in place of its step.
  nb::tuple Step(const Numbers<float>& actions) {
    const Turn turn(*this);
    if (!started_ || (!batched_ && worlds_[0].over())) throw std::runtime_error("call reset first");
    const std::span all(actions.data(), actions.size());
    if (actions.ndim() != (batched_ ? 2 : 1) || all.size() != worlds_.size() * actions_ ||
        actions.shape(actions.ndim() - 1) != actions_) {
      Raise(Invalid("the action's shape must be (",
                    batched_ ? absl::StrCat(worlds_.size(), ", ") : "", actions_,
                    batched_ ? ")" : ",)"));
    }
    if (!std::ranges::all_of(all, [](float value) { return std::isfinite(value); }))
      Raise(Invalid("the action is not finite"));
    std::vector<Outcome> outcomes(worlds_.size());
    Raise(ForEach([&](size_t i) {
      if (worlds_[i].over()) return worlds_[i].Reset(std::nullopt);
      outcomes[i] = worlds_[i].Step(all.subspan(i * actions_, actions_));
      return absl::OkStatus();
    }));
    return batched_ ? Results(outcomes) : Result(outcomes[0]);
  }

  nb::dict Place(const Numbers<double>& positions) {
    const Turn turn(*this);
    Raise(
        ForEach([&](size_t i) { return worlds_[i].Place({positions.data(), positions.size()}); }));
    return Observe();
  }

  nb::object Positions() {
    const Turn turn(*this);
    std::vector<double> positions = worlds_[0].environment().Positions();
    const size_t size = positions.size();
    return ToArray(std::move(positions), {size});
  }

  nb::dict Look() {
    const Turn turn(*this);
    return Observe();
  }

 private:
  // Keeps other Python threads out while the interpreter's lock is released.
  struct Turn {
    explicit Turn(Worlds& worlds) : busy(worlds.busy_) {
      if (std::exchange(busy, true))
        throw std::runtime_error("another thread is using this environment");
    }
    Turn(const Turn&) = delete;
    ~Turn() { busy = false; }

    bool& busy;
  };

  absl::Status ForEach(const auto& work) {
    const nb::gil_scoped_release unlocked;
    std::vector<absl::Status> statuses(worlds_.size());
    std::atomic<size_t> next = 0;
    const auto share = [&] {
      for (size_t i = next++; i < worlds_.size(); i = next++) statuses[i] = work(i);
    };
    const int helpers = pool_ ? pool_->NumThreads() : 0;
    Eigen::Barrier done(helpers);
    for (int i = 0; i < helpers; ++i) {
      pool_->Schedule([&] {
        share();
        done.Notify();
      });
    }
    share();
    done.Wait();
    absl::Status first;
    for (const absl::Status& status : statuses) first.Update(status);
    return first;
  }

  template <typename T>
  void Gather(const char* name, std::vector<T> Sight::* part, std::vector<size_t> shape,
              nb::dict& seen) const {
    const size_t size = (worlds_[0].sight().*part).size();
    if (size == 0) return;
    std::vector<T> all;
    all.reserve(size * worlds_.size());
    for (const World& world : worlds_)
      all.insert(all.end(), (world.sight().*part).begin(), (world.sight().*part).end());
    if (shape.empty()) shape = {size};
    if (batched_) shape.insert(shape.begin(), worlds_.size());
    seen[name] = ToArray(std::move(all), shape);
  }

  [[nodiscard]] nb::dict Observe() const {
    const size_t stack = experiment_.config.frame_stack;
    const size_t size = experiment_.config.image_size;
    nb::dict seen;
    Gather("colour", &Sight::colour, {stack, size, size, 3}, seen);
    Gather("depth", &Sight::depth, {stack, size, size}, seen);
    Gather("commands", &Sight::commands, {}, seen);
    Gather("proprioception", &Sight::proprioception, {}, seen);
    return seen;
  }

  [[nodiscard]] nb::tuple Result(const Outcome& outcome) const {
    nb::dict info;
    if (outcome.success) info["success"] = *outcome.success;
    if (outcome.diverged) info["diverged"] = true;
    return nb::make_tuple(Observe(), outcome.reward, outcome.terminal, outcome.truncated, info);
  }

  [[nodiscard]] nb::tuple Results(const std::vector<Outcome>& outcomes) const {
    const auto flags = [&](const auto& flag) {
      std::vector<uint8_t> values(outcomes.size());
      std::ranges::transform(outcomes, values.begin(), flag);
      return ToArray<uint8_t, bool>(std::move(values), {outcomes.size()});
    };
    const auto scored = [](const Outcome& outcome) { return outcome.success.has_value(); };
    const auto diverged = [](const Outcome& outcome) { return outcome.diverged; };
    nb::dict info;
    if (std::ranges::any_of(outcomes, scored)) {
      info["success"] =
          flags([](const Outcome& outcome) { return outcome.success.value_or(false); });
      info["_success"] = flags(scored);
    }
    if (std::ranges::any_of(outcomes, diverged))
      info["diverged"] = info["_diverged"] = flags(diverged);
    std::vector<double> rewards(outcomes.size());
    std::ranges::transform(outcomes, rewards.begin(), &Outcome::reward);
    return nb::make_tuple(Observe(), ToArray(std::move(rewards), {outcomes.size()}),
                          flags(&Outcome::terminal), flags(&Outcome::truncated), info);
  }

  const Experiment experiment_;
  const size_t actions_;
  const bool batched_;
  bool started_ = false, busy_ = false;
  std::vector<World> worlds_;
  std::optional<Eigen::ThreadPool> pool_;
};

}  // namespace

void BindWorlds(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Worlds>(module, "Worlds")
      .def(nb::init<const std::string&, const Settings&, const nb::bytes&, std::optional<int>,
                    const std::string&, bool, std::optional<int>, int>(),
           "config"_a, "settings"_a, "files"_a, "image_size"_a.none(), "mode"_a, "randomise"_a,
           "count"_a.none(), "threads"_a)
      .def("sizes", &Worlds::Sizes)
      .def("reset", &Worlds::Reset)
      .def("step", &Worlds::Step)
      .def("look", &Worlds::Look)
      .def("place", &Worlds::Place)
      .def("positions", &Worlds::Positions);
}

}  // namespace deguv
