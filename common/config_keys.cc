#include "common/config_keys.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/status.h"
#include "common/text.h"
#include "yaml-cpp/yaml.h"

namespace deguv {
namespace {

constexpr size_t kLongestList = 16;

absl::Status Parse(std::string_view text, const ConfigKey& /*key*/, bool& value) {
  // YAML's spellings include yes, no, on and off.
  const std::string word = absl::AsciiStrToLower(text);
  if (YAML::convert<bool>::decode(YAML::Node(word), value) || absl::SimpleAtob(word, &value)) {
    return absl::OkStatus();
  }
  return Invalid("'", text, "' is neither true nor false");
}

template <typename Number>
  requires std::is_arithmetic_v<Number>
absl::Status Parse(std::string_view text, const ConfigKey& key, Number& value) {
  ASSIGN_OR_RETURN(const double number, ParseNumber(text));
  if (number < key.allowed.low || number > key.allowed.high) {
    return Invalid(std::format("{} is out of range; it must be from {} to {}", text,
                               key.allowed.low, key.allowed.high));
  }
  if (std::is_integral_v<Number> && number != std::floor(number)) {
    return Invalid(text, " is not a whole number");
  }
  value = static_cast<Number>(number);
  return absl::OkStatus();
}

absl::Status Parse(std::string_view text, const ConfigKey& key, std::string& value) {
  if (key.allowed.choices.empty()) {
    value = text;
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(value, Choose("value", text, key.allowed.choices));
  return absl::OkStatus();
}

absl::Status Parse(std::string_view text, const ConfigKey& key, std::vector<int>& values) {
  values.clear();
  for (const auto item : absl::StrSplit(text, absl::ByAnyChar("[, ]"), absl::SkipEmpty())) {
    if (values.size() == kLongestList) return Invalid("more than ", kLongestList, " numbers");
    RETURN_IF_ERROR(Parse(item, key, values.emplace_back()));
  }
  return absl::OkStatus();
}

std::string Format(const auto& value) { return std::format("{}", value); }

std::string Format(const std::vector<int>& values) {
  return absl::StrCat("[", absl::StrJoin(values, ", "), "]");
}

}  // namespace

absl::Status ConfigKey::Set(Config& config, std::string_view text) const {
  text = absl::StripAsciiWhitespace(text);
  return Within(name,
                std::visit([&](auto field) { return Parse(text, *this, config.*field); }, member));
}

std::string ConfigKey::Text(const Config& config) const {
  return std::visit([&](auto field) { return Format(config.*field); }, member);
}

std::string ConfigKey::Get(const Config& config) const {
  const bool is_text = std::holds_alternative<std::string Config::*>(member);
  return is_text ? YAML::Dump(YAML::Node(Text(config))) : Text(config);
}

absl::StatusOr<const ConfigKey*> FindConfigKey(std::string_view name) {
  static const std::vector<std::string> kNames = NamesOf(ConfigKeys());
  ASSIGN_OR_RETURN(const std::string found,
                   Choose("key", absl::StrReplaceAll(name, {{"-", "_"}}), kNames));
  return &*std::ranges::find(ConfigKeys(), found, &ConfigKey::name);
}

}  // namespace deguv
