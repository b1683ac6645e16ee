// The numbers that a task file's rewards and conditions are made of. docs/task-files.md lists them.
#pragma once

#include <functional>

#include "sim/custom/names.h"

namespace deguv::custom {

using Term = std::function<double(const mjData&)>;

// The sum of a list of terms.
Term ReadReward(const mjModel& model, const Field& terms);

// 1 if every term of the list holds, and otherwise 0. Null if the list is empty.
Term ReadCondition(const mjModel& model, const Field& terms);

// One for each number that the policy is to read.
std::vector<Term> ReadProprioception(const mjModel& model, const Field& section);

}  // namespace deguv::custom
