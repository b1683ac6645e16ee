#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/command.h"
#include "common/console.h"
#include "common/text.h"

namespace deguv {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

class AppFlags final : public Flags {
 public:
  explicit AppFlags(CLI::App& app) : app_(app) {}

  void Required(const std::string& name, std::string& value, const std::string& help) override {
    app_.add_option(name, value, help)->required();
  }
  void Several(const std::string& name, std::vector<std::string>& values,
               const std::string& help) override {
    app_.add_option(name, values, help)->required();
  }
  void Text(const std::string& name, std::string& value, const std::string& help) override {
    app_.add_option(name, value, help)->capture_default_str();
  }
  void Number(const std::string& name, int& value, int low, int high,
              const std::string& help) override {
    const auto take = [name, &value, low, high](const std::string& text) {
      const auto number = ParseNumber(text);
      if (!number.ok() || *number < low || *number > high || *number != std::floor(*number)) {
        throw CLI::ValidationError(
            name, absl::StrCat("'", text, "' is not a whole number from ", low, " to ", high));
      }
      value = static_cast<int>(*number);
    };
    app_.add_option_function<std::string>(name, take, help)->type_name("N");
  }
  void Real(const std::string& name, double& value, double low, double high,
            const std::string& help) override {
    const auto take = [name, &value, low, high](const std::string& text) {
      const auto number = ParseNumber(text);
      if (!number.ok() || *number < low || *number > high) {
        throw CLI::ValidationError(
            name, absl::StrCat("'", text, "' is not a number from ", low, " to ", high));
      }
      value = *number;
    };
    app_.add_option_function<std::string>(name, take, help)
        ->type_name("X")
        ->default_str(absl::StrCat(value));
  }
  void Switch(const std::string& name, bool& value, const std::string& help) override {
    app_.add_flag(name, value, help);
  }
  void List(const std::string& name, std::vector<std::string>& values,
            const std::string& help) override {
    app_.add_option(name, values, help)->delimiter(',')->allow_extra_args(false)->type_name("A,B");
  }
  void Each(const std::string& name, std::function<void(const std::string&)> take,
            const std::string& help) override {
    app_.add_option_function<std::string>(name, take, help)->trigger_on_parse();
  }

 private:
  CLI::App& app_;
};

int Fail(const absl::Status& status) {
  ShowProgress("");
  Log("deguv: ", status.message());
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kPermissionDenied:
    case absl::StatusCode::kDataLoss:
      return kBadInput;
    default:
      return kFailed;
  }
}

absl::StatusOr<Output> RunCatching(Command& command, const std::stop_token& stop) {
  try {
    return command.Run(stop);
  } catch (const std::exception& error) {
    const std::string_view what = error.what();  // LibTorch appends a stack trace.
    return absl::InternalError(what.substr(0, what.find("\nException raised from")));
  }
}

}  // namespace

int RunCommandLine(std::span<CommandEntry> entries, int argc, char** argv,
                   const std::stop_token& stop) {
  CLI::App app(
      "Trains robot policies from RGB-D images that keep working when the scene's look changes.",
      "deguv");
  app.set_version_flag("--version", "deguv " DEGUV_VERSION);
  app.footer("Example: deguv train --task robosuite/Door")->require_subcommand(1);
  bool json = false;
  Command* chosen = nullptr;
  std::vector<std::string> names;
  for (CommandEntry& entry : entries) {
    const size_t space = entry.name.find(' ');
    if (space == std::string::npos) names.push_back(entry.name);
    CLI::App& parent =
        space == std::string::npos ? app : *app.get_subcommand(entry.name.substr(0, space));
    CLI::App& own = *parent.add_subcommand(entry.name.substr(space + 1), entry.summary);
    own.footer("Example: " + entry.example)->require_subcommand(entry.command ? 0 : 1);
    if (!entry.command) continue;
    AppFlags flags(own);
    entry.command->Declare(flags);
    flags.Switch("--json", json, "Print the result as one JSON object");
    own.callback([&] { chosen = entry.command.get(); });
  }

  if (argc < 2) {
    std::cerr << app.help();
    return kBadInput;
  }
  if (const auto known = Choose("command", argv[1], names); argv[1][0] != '-' && !known.ok())
    return Fail(known.status());
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    return Fail(Invalid(error.what(), " (see --help)"));
  }

  const auto output = RunCatching(*chosen, stop);
  if (!output.ok()) return Fail(output.status());
  if (output->json.is_null()) return 0;
  std::cout << (json ? output->json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"
                     : output->text)
            << std::flush;
  return 0;
}

}  // namespace deguv
