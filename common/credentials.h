// What the members of one cluster prove themselves with.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "common/files.h"

namespace deguv {

// Every member's certificate bears this name, and clients ask for it whatever address they dial.
// So a certificate covers every address that its cluster has or will have.
inline constexpr const char* kCertifiedName = "deguv";

// Each is PEM. In a folder they are ca.crt, tls.crt and tls.key, as in a Kubernetes secret.
struct Credentials {
  std::string authority, certificate, key;
};

// Call before anything else uses OpenSSL. It would otherwise free its state at exit, while gRPC's
// threads may still be closing connections with it.
void KeepOpenSslUntilExit();

// For a new cluster. The authority's key is thrown away, so that it can sign nothing else.
absl::StatusOr<Credentials> MakeCredentials();

// Fails, naming the file, unless the three belong together and are valid today.
absl::StatusOr<Credentials> LoadCredentials(const Path& folder);

// Gives the folder new credentials and returns true, unless it has some. Replaces no file.
absl::StatusOr<bool> EnsureCredentials(const Path& folder);

}  // namespace deguv
