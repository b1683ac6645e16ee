// Reading YAML that users write.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/status.h"
#include "yaml-cpp/yaml.h"

namespace deguv {

// The text's documents.
absl::StatusOr<std::vector<YAML::Node>> LoadYaml(const std::string& text);

// A value in a document, or the absence of one. The first thing found wrong is kept in a status
// that all of a document's fields share, and readers then return harmless values, so that a caller
// can read on and check once. Keys ignore letter case, and read '-' as '_'.
class Field {
 public:
  static constexpr size_t kLongestList = 256;

  Field(const YAML::Node& document, absl::Status& problem) : node_(document), problem_(&problem) {}

  [[nodiscard]] bool given() const { return !node_.IsNull(); }
  [[nodiscard]] bool is_map() const { return node_.IsMap(); }
  [[nodiscard]] bool is_list() const { return node_.IsSequence(); }
  [[nodiscard]] bool failed() const { return !problem_->ok(); }
  [[nodiscard]] const YAML::Node& node() const { return node_; }

  // Refuses any other key, and any that is given twice.
  void Allow(const std::vector<std::string>& keys) const;
  Field operator[](const std::string& key) const;
  // Of a map whose keys are the user's own names.
  [[nodiscard]] std::vector<std::pair<Field, Field>> Entries() const;
  // Of a list. A lone value is a list of one.
  [[nodiscard]] std::vector<Field> Items() const;

  // Without a fallback, the value is required.
  [[nodiscard]] std::string Text(const std::optional<std::string>& fallback = {}) const;
  [[nodiscard]] std::string Choice(const std::vector<std::string>& choices) const;
  [[nodiscard]] double Number(double low, double high, std::optional<double> fallback = {}) const;
  [[nodiscard]] int Integer(int low, int high, std::optional<int> fallback = {}) const;
  [[nodiscard]] std::vector<double> Numbers(size_t count) const;

  // Keeps the complaint, after the field's line and name, unless there is an earlier one.
  void Fail(const auto&... words) const { Check(Invalid(words...)); }
  void Check(const absl::Status& status) const;

 private:
  [[nodiscard]] Field Child(const YAML::Node& node, const std::string& key) const;

  YAML::Node node_;
  absl::Status* problem_;
  std::string name_;
  int line_ = 0;
};

}  // namespace deguv
