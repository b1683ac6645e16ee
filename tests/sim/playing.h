// Short episodes of random actions.
#pragma once

#include "sim/tasks.h"
#include "tests/helpers.h"

namespace deguv {

// A task with its `paper` settings, at 40 pixels.
struct Playground {
  explicit Playground(const std::string& name, Settings settings = {})
      : task(*FindTask(name).value()) {
    settings.insert(settings.begin(),
                    {{"preset", "paper"}, {"setup", "robosuite"}, {"image_size", "40"}});
    config = MakeConfig(settings, task.settings).value();
  }

  struct Played {
    std::vector<float> rewards;
    std::vector<double> positions;
    Frame frame;
  };

  [[nodiscard]] std::unique_ptr<Environment> Make(const EnvironmentOptions& options = {}) const {
    return task.make(config, options).value();
  }

  Played Play(Environment& environment, uint64_t seed, int scene = 0,
              bool render_always = false) const {
    Played played{.frame = Frame(config.image_size)};
    Random random(seed);
    EXPECT_TRUE(environment.Reset(seed, scene).ok());
    for (int step = 0; step < 6; ++step) {
      if (render_always) environment.Render(played.frame);
      std::vector<float> action(task.action_size(config));
      for (float& value : action) value = static_cast<float>(random.Uniform(-1, 1));
      played.rewards.push_back(environment.Step(action).reward);
    }
    played.positions = environment.Positions();
    environment.Render(played.frame);
    return played;
  }

  const TaskInfo& task;
  Config config;
};

}  // namespace deguv
