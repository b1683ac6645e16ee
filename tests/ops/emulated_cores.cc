#include "tests/ops/emulated_cores.h"

#include <gtest/gtest.h>
#include <ucontext.h>

#include <bit>
#include <deque>
#include <functional>
#include <vector>

namespace deguv {
namespace {

using kernels::Group;
using kernels::kGroup;
using kernels::kLanes;
using kernels::kTeamSize;
using Pair = std::array<c10::BFloat16, 2>;

// One block at a time. A thread runs until it must wait for others.
class Gpu {
 public:
  static void RunBlock(int block, int blocks, int shared_groups, std::function<void()> body) {
    Group unwritten;
    unwritten.channels.fill(NAN);
    state_ = {.block = block, .blocks = blocks, .body = std::move(body)};
    state_.shared.assign(shared_groups, unwritten);
    static std::vector<std::array<char, 1 << 16>> stacks(kTeamSize);
    for (int thread = 0; thread < kTeamSize; ++thread) {
      ucontext_t& fibre = fibres_[thread];
      getcontext(&fibre);
      fibre.uc_stack = {.ss_sp = stacks[thread].data(), .ss_size = stacks[thread].size()};
      fibre.uc_link = &scheduler_;
      makecontext(&fibre, [] { state_.body(), ++state_.finished; }, 0);
      state_.ready.push_back(thread);
    }
    for (; !state_.ready.empty(); state_.ready.pop_front())
      swapcontext(&scheduler_, &fibres_[Thread()]);
    EXPECT_EQ(state_.finished, kTeamSize) << "some threads wait for ever";
  }

  static int Thread() { return state_.ready.front(); }
  static int Block() { return state_.block; }
  static int Blocks() { return state_.blocks; }
  static Group* Shared() { return state_.shared.data(); }
  static void Copy(Group* to, const Group* from) { state_.copies.emplace_back(to, from); }

  static void Wait() {
    Meet(state_.at_barrier, kTeamSize, [] {
      for (const auto& [to, from] : std::exchange(state_.copies, {})) *to = *from;
    });
  }

  template <int Count, bool Transposed>
  static std::array<uint32_t, Count> Load(const Group* row) {
    Warp& warp = state_.warps[Thread() / kLanes];
    const int lane = Thread() % kLanes;
    warp.rows[lane] = state_.shared.at(row - Shared());
    Meet(warp.waiting, kLanes, [&] { warp.loaded = warp.rows; });
    std::array<uint32_t, Count> registers{};
    for (int matrix = 0; matrix < Count; ++matrix) {
      const auto element = [&](int column) {
        const auto [y, x] = Transposed ? std::pair(column, lane / 4) : std::pair(lane / 4, column);
        return warp.loaded[matrix * kGroup + y].channels[x];
      };
      registers[matrix] =
          std::bit_cast<uint32_t>(Pair{element(lane % 4 * 2), element(lane % 4 * 2 + 1)});
    }
    return registers;
  }

  static void MultiplyAdd(const std::array<uint32_t, 4>& left, const std::array<uint32_t, 2>& right,
                          kernels::Sums& sums) {
    Warp& warp = state_.warps[Thread() / kLanes];
    const int lane = Thread() % kLanes;
    for (int i = 0; i < 2 * 4; ++i) {
      const int depth = lane % 4 * 2 + i % 2;
      warp.left[lane / 4 + i / 2 % 2 * kGroup][depth + i / 4 * kGroup] =
          std::bit_cast<Pair>(left[i / 2])[i % 2];
      warp.right[lane / 4][depth + i / 4 * kGroup] = std::bit_cast<Pair>(right[i / 4])[i % 2];
    }
    Meet(warp.waiting, kLanes, [&] { warp.operands = {warp.left, warp.right}; });
    const auto& [rows, columns] = warp.operands;
    for (int i = 0; i < 4; ++i) {
      for (int depth = 0; depth < kernels::kTile; ++depth)
        sums[i] += rows[lane / 4 + i / 2 * kGroup][depth] * columns[lane % 4 * 2 + i % 2][depth];
    }
  }

 private:
  using Matrix = std::array<std::array<float, kernels::kTile>, kernels::kTile>;
  struct Warp {
    std::vector<int> waiting;
    std::array<Group, kLanes> rows, loaded;
    Matrix left, right;
    std::pair<Matrix, Matrix> operands;
  };
  struct State {
    int block, blocks, finished;
    std::function<void()> body;
    std::vector<Group> shared;
    std::vector<std::pair<Group*, const Group*>> copies;
    std::deque<int> ready;
    std::vector<int> at_barrier;
    std::array<Warp, kernels::kWarps> warps;
  };

  // The last of `count` threads to arrive does `work`, and then all go on.
  static void Meet(std::vector<int>& waiting, size_t count, const auto& work) {
    waiting.push_back(Thread());
    if (waiting.size() == count) {
      work();
      for (const int thread : std::exchange(waiting, {})) state_.ready.push_back(thread);
    }
    swapcontext(&fibres_[Thread()], &scheduler_);
  }

  static inline State state_;
  static inline ucontext_t scheduler_;
  static inline std::array<ucontext_t, kTeamSize> fibres_;
};

void Emulate(const auto& kernel, int blocks) {
  ASSERT_LE(kernel.shared_groups(), kernels::TensorCores::kSharedGroups);
  kernels::WithGroups(kernel.groups, [&]<int Groups>() {
    for (int block = 0; block < blocks; ++block) {
      Gpu::RunBlock(block, blocks, kernel.shared_groups(),
                    [&] { kernel.template Run<Gpu, Groups>(); });
    }
  });
}

}  // namespace

void EmulatedCores::Launch(const kernels::Convolve& kernel, int blocks) const {
  Emulate(kernel, blocks);
}
void EmulatedCores::Launch(const kernels::Correlate& kernel, int blocks) const {
  Emulate(kernel, blocks);
}

}  // namespace deguv
