#include "actor/evaluation.h"
#include "actor/exploration.h"
#include "common/retention.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

// Shows its step count as depth, pays 1 a step, and ends or diverges when told.
class Counter final : public Environment {
 public:
  explicit Counter(int terminal_at = -1, int diverges_at = -1)
      : terminal_at_(terminal_at), diverges_at_(diverges_at) {}

  absl::Status Reset(uint64_t /*seed*/, int /*scene*/) override {
    steps_ = 0;
    return absl::OkStatus();
  }
  Outcome Step(std::span<const float> /*action*/) override {
    ++steps_;
    return {.reward = 1,
            .success = steps_ == 3,
            .terminal = steps_ == terminal_at_,
            .diverged = steps_ == diverges_at_};
  }
  void Render(Frame& frame) override { std::ranges::fill(frame.depth, steps_); }
  [[nodiscard]] std::vector<float> SummedCommands() const override {
    return {static_cast<float>(steps_)};
  }
  [[nodiscard]] std::vector<Subject> Subjects() const override { return {}; }
  [[nodiscard]] std::vector<double> Positions() const override { return {}; }
  void SetPositions(std::span<const double> /*positions*/) override {}

 private:
  int terminal_at_, diverges_at_, steps_ = 0;
};

Game PlayOut(const Counter& counter, int frame_limit) {
  Game game(std::make_unique<Counter>(counter), TestConfig("frame_stack: 3"),
            {.image_size = 2, .action_size = 1, .state_size = 2});
  EXPECT_TRUE(game.Begin(0, 0, frame_limit).ok());
  while (!game.over()) game.Advance(std::array{0.5F});
  return game;
}

TEST(GameTest, ATimeLimitIsNotTerminalAndCutsTheLastRepeat) {
  const Game game = PlayOut(Counter(), 5);
  EXPECT_THAT(game.episode().rewards, testing::ElementsAre(2, 2, 1));
  EXPECT_FALSE(game.episode().terminal);
  EXPECT_EQ(game.episode().success, false);  // It succeeded at step 3, but not at the last.
}

TEST(GameTest, ATerminalStepEndsTheEpisodeAtOnce) {
  const Game game = PlayOut(Counter(/*terminal_at=*/3), 10);
  EXPECT_EQ(game.episode().frames, 3);
  EXPECT_TRUE(game.episode().terminal);
  EXPECT_EQ(game.episode().success, true);
}

TEST(GameTest, DivergenceEndsItAsAFailure) {
  const Game game = PlayOut(Counter(-1, /*diverges_at=*/4), 10);
  EXPECT_TRUE(game.diverged());
  EXPECT_EQ(game.episode().success, false);
}

TEST(GameTest, ObservationsStackOldestFirstAndRepeatTheFirstPicture) {
  const Game young = PlayOut(Counter(), 2);
  const Game old = PlayOut(Counter(), 8);
  const Observation seen = Game::Observe(std::array{&young, &old});
  EXPECT_TRUE(
      seen.depth.amax({2, 3}).flatten().equal(at::tensor({0, 0, 2, 4, 6, 8}).to(at::kShort)));
  EXPECT_TRUE(seen.state.flatten().equal(at::tensor({0.5F, 2.0F, 0.5F, 8.0F})));
}

TEST(GameTest, KeptMasksGiveTheSameActionsAsFreshOnes) {
  const Config config = TestConfig("frame_stack: 3");
  const TaskInfo& task = *FindTask(config.task).value();
  const Policy policy(config, task.LayoutFor(config), {}, 1);
  const auto play = [&](bool keep) {
    const at::NoGradGuard no_grad;
    Game first(task.make(config, {}).value(), config, task.LayoutFor(config));
    Game second(task.make(config, {}).value(), config, task.LayoutFor(config));
    EXPECT_TRUE(first.Begin(1, 0, 100).ok());
    for (int decision = 0; decision < 12; ++decision) {
      if (decision % 7 == 0) {
        EXPECT_TRUE(second.Begin(decision, 0, 100).ok());
      }
      if (!keep) first.ForgetMasks();
      Game::Play(policy, std::array{&first, &second}, at::ones({2, 4}));
    }
    return std::pair(first.episode().actions, second.episode().actions);
  };
  EXPECT_EQ(play(true), play(false));
}

TEST(GameTest, ABatchPlaysExactlyAsItsGamesDoSingly) {
  for (const char* preset : {"preset: quick", "preset: paper"}) {
    const Config config = TestConfig(preset);
    const TaskInfo& task = *FindTask(config.task).value();
    const Layout layout = task.LayoutFor(config);
    const Policy policy(config, layout, ActingCompute(config), 1);
    const at::NoGradGuard no_grad;
    std::vector<Game> games;
    for (uint64_t i = 0; i < 6; ++i) {
      games.emplace_back(task.make(config, {.seed = i % 3}).value(), config, layout);
      EXPECT_TRUE(games.back().Begin(i % 3, 0, 100).ok());
    }
    for (int decision = 0; decision < 8; ++decision) {
      const Tensor noise = at::randn({3, layout.action_size});
      Game::Play(policy, std::array{&games[0], &games[1], &games[2]}, noise);
      for (int i = 0; i < 3; ++i)
        Game::Play(policy, std::array{&games[3 + i]}, noise.narrow(0, i, 1));
    }
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(games[i].episode().actions, games[3 + i].episode().actions) << preset;
      EXPECT_EQ(games[i].episode().colour, games[3 + i].episode().colour) << preset;
    }
  }
}

TEST(ExplorationTest, NoiseHasUnitVarianceAndTheStatedCorrelation) {
  Exploration exploration(1, 1, 0.7);
  double squares = 0;
  double products = 0;
  double last = 0;
  for (int i = 0; i < 50'000; ++i) {
    const double value = exploration.NextNoise()[0];
    squares += value * value;
    products += value * std::exchange(last, value);
  }
  EXPECT_NEAR(squares / 50'000, 1, 0.04);
  EXPECT_NEAR(products / squares, 0.7, 0.015);
}

proto::ModeScore Evaluate(const Candidate& candidate, const std::string& mode,
                          const std::vector<int>& rounds, int threads) {
  Scorecard scorecard({mode});
  for (const int episodes : rounds)
    EXPECT_TRUE(scorecard.Play(candidate, episodes, threads, {}).ok());
  return scorecard.Summary().modes(0);
}

TEST(EvaluationTest, EpisodesLastTheFullHorizonAndScoresIgnoreThreadsAndRounds) {
  const Config config = TestConfig();
  const TaskInfo& task = *FindTask(config.task).value();
  const Policy policy(config, task.LayoutFor(config), {}, 1);
  const Candidate candidate{config, task, PlayerOf(policy, config), Appearances::kValidation, 1};
  EXPECT_EQ(Evaluate(candidate, "medium", {1, 1}, 1).SerializeAsString(),
            Evaluate(candidate, "medium", {2}, 2).SerializeAsString());

  TaskInfo counting = task;
  counting.summed_commands = 1;
  counting.make = [](const Config&, const EnvironmentOptions&) -> MadeEnvironment {
    return std::make_unique<Counter>();
  };
  EXPECT_EQ(
      Evaluate({config, counting, PlayerOf(policy, config), Appearances::kTest, 1}, "train", {1}, 1)
          .mean_return(),
      500);
}

TEST(EvaluationTest, AMaskKeepsWhatExceedsATenthOfItsLargestValue) {
  Frame frame(2);
  frame.geoms = {0, 0, -1, 7};
  MaskTally tally;
  tally.Count(frame, at::tensor({0.5F, 0.04F, 0.06F, 0.5F}), std::array{Subject::kRobot});
  tally.Count(frame, at::zeros(4), std::array{Subject::kRobot});
  EXPECT_EQ(tally.Shares().coverage(), 3.0 / 8);
  EXPECT_EQ(tally.Shares().robot(), 1.0 / 4);
  EXPECT_EQ(tally.Shares().background(), 2.0 / 4);
  EXPECT_FALSE(tally.Shares().has_objects());
  EXPECT_FALSE(tally.Shares().has_gripper());
  tally.Count(frame, at::ones(4), std::array{Subject::kGripper});
  EXPECT_EQ(tally.Shares().gripper(), 1);
  EXPECT_EQ(tally.Shares().robot(), 3.0 / 6);
}

TEST(EvaluationTest, TheRobotAndTheObjectsAreToldApart) {
  // The least and the most of the picture that each takes.
  using Shares = std::array<double, 4>;
  for (const auto& [name, shares] : {std::pair("robosuite/Lift", Shares{0.02, 0.4, 0.002, 0.02}),
                                     {"robosuite/TwoArmPegInHole", {0.02, 0.4, 0.003, 0.1}},
                                     {"dmc/walker-walk", {0.02, 0.3, 0, 0}},
                                     {"dmc/ball_in_cup-catch", {0.002, 0.1, 0.0005, 0.02}}}) {
    const TaskInfo& task = *FindTask(name).value();
    const auto environment = task.make(TestConfig("image_size: 84"), {}).value();
    ASSERT_OK(environment->Reset(1, 0));
    Frame frame(84);
    environment->Render(frame);
    const std::vector<Subject> subjects = environment->Subjects();
    const auto share = [&](Subject subject) {
      const auto shows = [&](size_t id) { return id < subjects.size() && subjects[id] == subject; };
      return static_cast<double>(std::ranges::count_if(frame.geoms, shows)) / frame.pixels();
    };
    EXPECT_EQ(share(Subject::kGripper) > 0.01, task.name == "robosuite/Lift") << name;
    EXPECT_THAT(share(Subject::kRobot) + share(Subject::kGripper),
                testing::AllOf(testing::Ge(shares[0]), testing::Le(shares[1])))
        << name;
    EXPECT_THAT(share(Subject::kObject),
                testing::AllOf(testing::Ge(shares[2]), testing::Le(shares[3])))
        << name;
  }
}

TEST(EvaluationTest, RetentionIsTheMeanRatioToTrain) {
  EXPECT_EQ(Retention({{"easy", 300}}, {}), std::nullopt);
  const std::map<std::string, double> returns = {{"easy", 300}, {"train", 400}, {"hard", 100}};
  EXPECT_EQ(Retention(returns, {}), 0.5);
  EXPECT_EQ(Retention(returns, 0.1), 0.5);
  EXPECT_EQ(Retention(returns, 0.09), std::nullopt);
}

}  // namespace
}  // namespace deguv
