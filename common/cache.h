// What is costly to load, kept for the life of the process.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "common/status.h"

namespace deguv {

// Thread-safe. Callers wait while one of them loads.
template <typename Value>
class Cache {
 public:
  // Calls `load`, which returns a StatusOr<Value> or what makes one, unless the key is known.
  // Failures are not kept. The result stays valid.
  absl::StatusOr<const Value*> Get(const std::string& key, const auto& load) {
    const std::scoped_lock lock(mutex_);
    auto& value = values_[key];
    if (!value) {
      ASSIGN_OR_RETURN(auto loaded, load());
      value = std::make_unique<Value>(std::move(loaded));
    }
    return value.get();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Value>> values_;
};

}  // namespace deguv
