#include "learner/device_replay.h"

#include <algorithm>

#include "ops/transfer.h"

namespace deguv {
namespace {

int64_t NumbersPerRow(const Layout& layout) {
  return layout.action_size + 2 + 2 * layout.state_size;
}

// A view of the values, for copying from.
template <typename T>
Tensor Borrow(const std::vector<T>& values, at::IntArrayRef sizes, at::ScalarType type) {
  return at::from_blob(const_cast<T*>(values.data()), sizes, type);
}

}  // namespace

int64_t DeviceReplay::Bytes(const Config& config, const Layout& layout, const ReplaySize& size) {
  return size.pictures * 5 * layout.pixels() +
         size.transitions * (int64_t{8} * kTimes * config.frame_stack + 4 * NumbersPerRow(layout));
}

DeviceReplay::DeviceReplay(const Config& config, const Layout& layout, const ReplaySize& size,
                           at::Device device)
    : config_(config), layout_(layout), rows_{size.transitions}, pictures_{size.pictures} {
  const auto on = at::device(device);
  colour_ =
      at::empty({size.pictures, 3, layout.image_size, layout.image_size}, on.dtype(at::kByte));
  depth_ = at::empty({size.pictures, layout.image_size, layout.image_size}, on.dtype(at::kShort));
  slots_ = at::empty({size.transitions, kTimes, config.frame_stack}, on.dtype(at::kLong));
  numbers_ = at::empty({size.transitions, NumbersPerRow(layout)}, on.dtype(at::kFloat));
  window_ = at::zeros({2}, on.dtype(at::kLong));
}

bool DeviceReplay::Add(const Episode& episode) {
  const int count = episode.transitions();
  const int rows = config_.whole_windows ? std::max(1, count + 1 - config_.n_step) : count;
  if (count > rows_.capacity || count + 1 > pictures_.capacity) return false;
  while (rows_.length + rows > rows_.capacity ||
         pictures_.length + count + 1 > pictures_.capacity) {
    rows_.Drop(episodes_.front().transitions);
    pictures_.Drop(episodes_.front().pictures);
    episodes_.pop_front();
  }

  std::vector<int64_t> slots;
  std::vector<float> numbers;
  const auto append_row = [&](const std::vector<float>& table, ptrdiff_t row, ptrdiff_t width) {
    numbers.insert(numbers.end(), table.begin() + row * width, table.begin() + (row + 1) * width);
  };
  for (int now = 0; now < rows; ++now) {
    const int next = std::min(now + config_.n_step, count);
    double reward = 0;
    double discount = 1;
    for (int step = now; step < next; ++step) {
      reward += discount * episode.rewards[step];
      discount *= config_.discount;
    }
    if (next == count && (episode.terminal || config_.time_limit_ends)) discount = 0;
    append_row(episode.actions, now, layout_.action_size);
    numbers.insert(numbers.end(), {static_cast<float>(reward), static_cast<float>(discount)});
    for (const int time : {now, next}) append_row(episode.states, time, layout_.state_size);
    for (const int time : {now, next, now + 1}) {
      for (int age = config_.frame_stack - 1; age >= 0; --age) {
        slots.push_back((pictures_.end() + std::max(0, time - age)) % pictures_.capacity);
      }
    }
  }

  const int size = layout_.image_size;
  pictures_.Write(colour_, Borrow(episode.colour, {count + 1, 3, size, size}, at::kByte));
  pictures_.Write(depth_, Borrow(episode.depth, {count + 1, size, size}, at::kShort));
  rows_.Write(slots_, Borrow(slots, {rows, kTimes, config_.frame_stack}, at::kLong));
  rows_.Write(numbers_, Borrow(numbers, {rows, NumbersPerRow(layout_)}, at::kFloat));
  pictures_.length += count + 1;
  rows_.length += rows;
  episodes_.push_back({rows, count + 1});
  window_.copy_(Upload(at::tensor({rows_.start, rows_.length}), window_.device()));
  return true;
}

Batch DeviceReplay::Sample(const Draw& draw) const {
  const Tensor rows = DrawRows(draw, config_.batch_size);
  const std::vector<Tensor> numbers = numbers_.index_select(0, rows).split_with_sizes(
      {layout_.action_size, 1, 1, layout_.state_size, layout_.state_size}, 1);
  Batch batch{.rows = rows,
              .now = Observe(rows, kNow, draw),
              .next = Observe(rows, kAfterWindow, draw),
              .action = numbers[0],
              .reward = numbers[1],
              .discount = numbers[2]};
  batch.now.state = numbers[3];
  batch.next.state = numbers[4];
  return batch;
}

Tensor DeviceReplay::DrawRows(const Draw& draw, int64_t count) const {
  return draw.Rows(Stream::kBatch, count, window_, rows_.capacity);
}

Observation DeviceReplay::Observe(const Tensor& rows, Time time, const Draw& draw) const {
  const Tensor stacks = slots_.index_select(0, rows).select(1, time).contiguous();
  const Tensor shifts =
      draw.Uniform(Stream::kShift, rows.size(0), 4).narrow(1, time == kNow ? 0 : 2, 2).contiguous();
  const int shift = time == kNow || config_.shift_next ? config_.shift : 0;
  return {.colour = GatherAndShift(colour_, stacks, shifts, shift),
          .depth = GatherAndShift(depth_, stacks, shifts, shift)};
}

void DeviceReplay::Ring::Drop(int64_t count) {
  start = (start + count) % capacity;
  length -= count;
}

void DeviceReplay::Ring::Write(const Tensor& store, const Tensor& on_host) const {
  // Only the last, quick copy takes its turn among the updates, which may be reading these rows.
  const Tensor values = Upload(on_host, store.device());
  const int64_t before_wrap = std::min(values.size(0), capacity - end());
  store.narrow(0, end(), before_wrap).copy_(values.slice(0, 0, before_wrap));
  store.narrow(0, 0, values.size(0) - before_wrap).copy_(values.slice(0, before_wrap));
}

}  // namespace deguv
