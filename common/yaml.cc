#include "common/yaml.h"

#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "common/text.h"

namespace deguv {
namespace {

constexpr double kLargestNumber = 1e6;

std::string Plain(const std::string& word) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(word), {{"-", "_"}});
}

}  // namespace

absl::StatusOr<std::vector<YAML::Node>> LoadYaml(const std::string& text) {
  try {
    // YAML counts a lone carriage return as a line end, but yaml-cpp does not.
    return YAML::LoadAll(absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}}));
  } catch (const YAML::Exception& error) {
    return Invalid("line ", error.mark.line + 1, ": ", error.msg);
  }
}

Field Field::Child(const YAML::Node& node, const std::string& key) const {
  Field child(node, *problem_);
  child.name_ = name_.empty() || key.empty() ? name_ + key : absl::StrCat(name_, ".", key);
  child.line_ = node.IsNull() ? line_ : node.Mark().line + 1;
  return child;
}

void Field::Check(const absl::Status& status) const {
  const absl::Status named = name_.empty() ? status : Within(name_, status);
  problem_->Update(line_ == 0 ? named : Within(absl::StrCat("line ", line_), named));
}

std::vector<std::pair<Field, Field>> Field::Entries() const {
  if (given() && !is_map()) Fail("expected 'key: value' pairs");
  if (node_.size() > kLongestList) Fail("more than ", kLongestList, " keys");
  std::vector<std::pair<Field, Field>> entries;
  if (failed()) return entries;
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    const std::string& key = entry.first.Scalar();
    entries.emplace_back(Child(entry.first, ""), Child(entry.second, key));
    if (!seen.insert(key).second) entries.back().first.Fail(key, " is given twice");
  }
  return entries;
}

void Field::Allow(const std::vector<std::string>& keys) const {
  std::set<std::string> seen;
  for (const auto& [key, value] : Entries()) {
    const std::string name = Plain(key.Text());
    key.Check(Choose("key", name, keys).status());
    if (!seen.insert(name).second) key.Fail(name, " is given twice");
  }
}

Field Field::operator[](const std::string& key) const {
  for (const auto& entry : is_map() ? node_ : YAML::Node()) {
    if (Plain(entry.first.Scalar()) == key) return Child(entry.second, key);
  }
  return Child(YAML::Node(), key);
}

std::vector<Field> Field::Items() const {
  if (node_.size() > kLongestList) Fail("more than ", kLongestList, " items");
  if (failed() || !given()) return {};
  if (!is_list()) return {*this};
  std::vector<Field> items;
  for (const auto& item : node_) items.push_back(Child(item, ""));
  return items;
}

std::string Field::Text(const std::optional<std::string>& fallback) const {
  if (node_.IsScalar()) return node_.Scalar();
  if (given() || !fallback) Fail(given() ? "expected one value" : "it is missing");
  return fallback.value_or("");
}

std::string Field::Choice(const std::vector<std::string>& choices) const {
  const auto chosen = Choose("value", Plain(Text()), choices);
  Check(chosen.status());
  return chosen.value_or(choices.front());
}

double Field::Number(double low, double high, std::optional<double> fallback) const {
  if (!given() && fallback) return *fallback;
  const auto number = ParseNumber(Text());
  Check(number.status());
  if (number.ok() && (*number < low || *number > high))
    Fail(Text(), " is out of range; it must be from ", low, " to ", high);
  return failed() ? high : *number;
}

int Field::Integer(int low, int high, std::optional<int> fallback) const {
  const double number = Number(low, high, fallback);
  if (number != std::floor(number)) Fail(Text(), " is not a whole number");
  return static_cast<int>(number);
}

std::vector<double> Field::Numbers(size_t count) const {
  std::vector<double> numbers;
  for (const Field& item : Items()) numbers.push_back(item.Number(-kLargestNumber, kLargestNumber));
  if (numbers.size() != count) Fail("expected ", count, count == 1 ? " number" : " numbers");
  numbers.resize(count);
  return numbers;
}

}  // namespace deguv
