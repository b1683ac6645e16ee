// Splitting a list by a key, keeping its order.
#pragma once

#include <functional>
#include <map>
#include <vector>

namespace deguv {

// The groups come in the order of their first items.
template <typename T, typename KeyOf>
std::vector<std::vector<T>> GroupBy(const std::vector<T>& items, const KeyOf& key_of) {
  std::map<std::decay_t<std::invoke_result_t<KeyOf, const T&>>, size_t> places;
  std::vector<std::vector<T>> groups;
  for (const T& item : items) {
    const auto [place, is_new] = places.try_emplace(std::invoke(key_of, item), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(item);
  }
  return groups;
}

}  // namespace deguv
