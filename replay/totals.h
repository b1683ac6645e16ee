// Sums over chunks.
#pragma once

#include <cstdint>

#include "proto/replay.pb.h"

namespace deguv {

struct Totals {
  static Totals From(const proto::Totals& t) {
    return {static_cast<int64_t>(t.chunks()), static_cast<int64_t>(t.transitions()),
            static_cast<int64_t>(t.frames()), static_cast<int64_t>(t.bytes())};
  }
  void To(proto::Totals& t) const {
    t.set_chunks(chunks);
    t.set_transitions(transitions);
    t.set_frames(frames);
    t.set_bytes(bytes);
  }
  Totals operator+(const Totals& t) const {
    return {chunks + t.chunks, transitions + t.transitions, frames + t.frames, bytes + t.bytes};
  }
  Totals operator-(const Totals& t) const {
    return *this + Totals{-t.chunks, -t.transitions, -t.frames, -t.bytes};
  }

  int64_t chunks = 0, transitions = 0, frames = 0, bytes = 0;
};

}  // namespace deguv
