#include "sim/placement.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "common/status.h"
#include "common/text.h"

namespace deguv {

absl::Status ReadPlacement(const EnvironmentOptions& options, const std::vector<Placeable>& known) {
  for (const auto& [name, values] : options.placement) {
    const auto slot = std::ranges::find(known, name, &Placeable::name);
    if (slot == known.end()) {
      return Invalid("this task places ",
                     known.empty() ? "nothing" : absl::StrJoin(NamesOf(known), " and "),
                     ", and no '", name, "'");
    }
    if (values.size() != slot->values.size() || std::ranges::min(values) < slot->low ||
        std::ranges::max(values) > slot->high)
      return Invalid(name, " needs ", slot->values.size(), " of the numbers from ", slot->low,
                     " to ", slot->high);
    std::ranges::copy(values, slot->values.begin());
  }
  return absl::OkStatus();
}

}  // namespace deguv
