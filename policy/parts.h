// Parts that are each one file, and that the configuration chooses by that file's name.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <source_location>
#include <string>

namespace deguv {

template <typename Part, typename... Arguments>
class Parts {
 public:
  // The part's file calls this once: const bool kAdded = Maskers::Add<MyMasker>();
  template <typename Kind>
  static bool Add(std::source_location caller = std::source_location::current()) {
    const Maker make = [](Arguments... arguments) -> std::unique_ptr<Part> {
      return std::make_unique<Kind>(arguments...);
    };
    return Makers().emplace(std::filesystem::path(caller.file_name()).stem(), make).second;
  }

  // Null for "none".
  static std::unique_ptr<Part> Make(const std::string& name, Arguments... arguments) {
    if (name == "none") return nullptr;
    if (!Makers().contains(name)) throw std::logic_error(name + ".cc never calls Add");
    return Makers().at(name)(arguments...);
  }

 private:
  using Maker = std::unique_ptr<Part> (*)(Arguments...);

  static std::map<std::string, Maker>& Makers() {
    static std::map<std::string, Maker> makers;
    return makers;
  }
};

}  // namespace deguv
