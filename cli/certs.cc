// `deguv certs`: makes a cluster's credentials.

#include "cli/commands.h"
#include "common/credentials.h"

namespace deguv {
namespace {

class Certs final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Required("DIR", folder_, "The folder to keep them in; those already there are kept");
  }

  absl::StatusOr<Output> Run(const std::stop_token& /*stop*/) override {
    ASSIGN_OR_RETURN(const bool made, EnsureCredentials(folder_));
    return Output{{{"folder", folder_}, {"made", made}},
                  absl::StrCat(made ? "made credentials in " : "kept the credentials in ", folder_,
                               "; give every role a copy, as --credentials, and nobody else\n")};
  }

 private:
  std::string folder_;
};

}  // namespace

CommandEntry CertsCommand() {
  return {"certs", "Make the credentials that a cluster's roles know each other by",
          "deguv certs credentials", std::make_unique<Certs>()};
}

}  // namespace deguv
