// What a command is. Only command_line.cc knows the parsing library.
#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "common/status.h"

namespace deguv {

// Declares a command's options. A name without dashes is a positional argument.
class Flags {
 public:
  virtual ~Flags() = default;

  virtual void Required(const std::string& name, std::string& value, const std::string& help) = 0;
  // One or more.
  virtual void Several(const std::string& name, std::vector<std::string>& values,
                       const std::string& help) = 0;
  virtual void Text(const std::string& name, std::string& value, const std::string& help) = 0;
  virtual void Number(const std::string& name, int& value, int low, int high,
                      const std::string& help) = 0;
  virtual void Real(const std::string& name, double& value, double low, double high,
                    const std::string& help) = 0;
  virtual void Switch(const std::string& name, bool& value, const std::string& help) = 0;
  // Separated by commas.
  virtual void List(const std::string& name, std::vector<std::string>& values,
                    const std::string& help) = 0;
  // Calls `take` each time that the option is given.
  virtual void Each(const std::string& name, std::function<void(const std::string&)> take,
                    const std::string& help) = 0;
};

using Json = nlohmann::ordered_json;

// For standard output: one or the other, as --json says. Null JSON prints nothing.
struct Output {
  Json json = Json::object();
  std::string text;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void Declare(Flags& flags) = 0;
  // Cancelled means that the user, or the end of the run, stopped it.
  virtual absl::StatusOr<Output> Run(const std::stop_token& stop) = 0;
};

struct CommandEntry {
  std::string name;  // "bench env" puts "env" under the entry "bench".
  std::string summary;
  std::string example;
  std::unique_ptr<Command> command;  // Null for an entry that only groups others.
};

// Parses, runs and prints. Returns the exit status: 0 done, 2 bad usage or input, 1 otherwise.
int RunCommandLine(std::span<CommandEntry> entries, int argc, char** argv,
                   const std::stop_token& stop);

}  // namespace deguv
