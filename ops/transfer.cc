#include "ops/transfer.h"

#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

namespace deguv {
namespace {

struct Streams {
  // Graphs are recorded on streams of low priority, so a copy never lands in one.
  explicit Streams(at::Device device)
      : computing(c10::impl::VirtualGuardImpl(device.type()).getStream(device)),
        copying(c10::impl::VirtualGuardImpl(device.type())
                    .getStreamFromGlobalPool(device, /*isHighPriority=*/true)) {}

  c10::Stream computing, copying;
};

Tensor PinnedLike(const Tensor& tensor) {
  return at::empty(tensor.sizes(), at::dtype(tensor.dtype()).pinned_memory(true));
}

}  // namespace

Tensor Upload(const Tensor& values, at::Device device) {
  if (device.is_cpu()) return values;
  const Streams streams(device);
  const c10::StreamGuard guard(streams.copying);
  Tensor uploaded = PinnedLike(values).copy_(values).to(device, values.scalar_type(),
                                                        /*non_blocking=*/true);
  uploaded.record_stream(streams.computing);  // Its memory is not reused before that has read it.
  Follow(streams.computing, streams.copying);
  return uploaded;
}

Download::Download(const NamedTensors& tensors) {
  for (const auto& [name, tensor] : tensors) copies_[name] = tensor.detach().clone();
  if (copies_.empty() || copies_.begin()->second.is_cpu()) return;
  const Streams streams(copies_.begin()->second.device());
  Follow(streams.copying, streams.computing);
  const c10::StreamGuard guard(streams.copying);
  for (auto& [name, copy] : copies_) {
    copy.record_stream(streams.copying);
    copy = PinnedLike(copy).copy_(copy, /*non_blocking=*/true);
  }
  arrived_ = std::make_shared<c10::Event>(streams.copying.device_type());
  arrived_->record(streams.copying);
}

const NamedTensors& Download::Await() const {
  if (arrived_) arrived_->synchronize();
  return copies_;
}

void Follow(c10::Stream follower, c10::Stream leader) {
  c10::Event reached(leader.device_type());
  reached.record(leader);
  reached.block(follower);
}

}  // namespace deguv
