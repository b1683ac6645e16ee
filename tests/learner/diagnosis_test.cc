#include "learner/diagnosis.h"

#include "google/protobuf/text_format.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

TEST(DiagnosisTest, NamesWhatLimitsTheRun) {
  const std::string busy = "phase: TRAINING shards { up: true } frames_per_second: 9 actors: 8 ";
  for (const auto& [fields, words] : std::vector<std::pair<std::string, std::string>>{
           {busy + "waiting: 0.02", "The learner limits the run: it is busy 98%"},
           {busy + "waiting: 0.6 playing_actors: 8", "waits for them 60% of the time. Add actors"},
           {busy + "waiting: 0.6 playing_actors: 2", "only 2 of 8 actors hold any"},
           {busy + "shards { address: 'b:1' problem: 'why' }", "The shard at b:1 is down (why)"},
           {"phase: TRAINING shards { up: true } actors: 1 waiting: 1", "none has arrived"},
           {"phase: TRAINING shards { up: true }", "none is connected"},
           {"phase: TRAINING shards { up: true problem: 'full' }", "no shard can store"},
           {"phase: LOADING shards { up: true }", "loading"},
           {"phase: FINISHED shards {}", "has finished"}}) {
    proto::RunStatus status;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(fields, &status));
    EXPECT_THAT(Diagnose(status), testing::HasSubstr(words));
  }
}

}  // namespace
}  // namespace deguv
