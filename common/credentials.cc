#include "common/credentials.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <array>
#include <memory>

#include "common/random.h"
#include "common/status.h"

namespace deguv {
namespace {

constexpr int64_t kLargestFile = 1 << 20;
constexpr int kValidDays = 3650;
constexpr std::array kFiles = {std::pair("tls.key", &Credentials::key),
                               std::pair("tls.crt", &Credentials::certificate),
                               std::pair("ca.crt", &Credentials::authority)};

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;
using Extensions = std::initializer_list<std::pair<int, std::string>>;

struct Identity {
  Owned<EVP_PKEY> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  Owned<X509> certificate{X509_new(), X509_free};
};

bool Certify(const Identity& subject, const std::string& name, const Identity& issuer,
             Extensions extensions) {
  X509* certificate = subject.certificate.get();
  X509V3_CTX context;
  X509V3_set_ctx(&context, issuer.certificate.get(), certificate, nullptr, nullptr, 0);
  const auto add = [&](const std::pair<int, std::string>& wanted) {
    const Owned<X509_EXTENSION> extension(
        X509V3_EXT_conf_nid(nullptr, &context, wanted.first, wanted.second.c_str()),
        X509_EXTENSION_free);
    return extension && X509_add_ext(certificate, extension.get(), -1);
  };
  // Valid since yesterday, for machines whose clocks are behind.
  return subject.key && certificate && X509_set_version(certificate, X509_VERSION_3) &&
         ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), UniqueId()) &&
         X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr) &&
         X509_time_adj_ex(X509_getm_notAfter(certificate), kValidDays, 0, nullptr) &&
         X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                    reinterpret_cast<const uint8_t*>(name.c_str()), -1, -1, 0) &&
         X509_set_issuer_name(certificate, X509_get_subject_name(issuer.certificate.get())) &&
         X509_set_pubkey(certificate, subject.key.get()) && std::ranges::all_of(extensions, add) &&
         X509_sign(certificate, issuer.key.get(), EVP_sha256());
}

std::string ToPem(const auto& write, const auto&... arguments) {
  const Owned<BIO> memory(BIO_new(BIO_s_mem()), BIO_free_all);
  write(memory.get(), arguments...);
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(memory.get(), &text);
  return {text, size};
}

template <typename T>
Owned<T> FromPem(const std::string& text, const auto& read, void (*release)(T*)) {
  const Owned<BIO> memory(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())),
                          BIO_free_all);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  return {read(memory.get(), nullptr, no_password, nullptr), release};
}

absl::Status Check(const Credentials& credentials) {
  const auto authority = FromPem(credentials.authority, PEM_read_bio_X509, X509_free);
  const auto certificate = FromPem(credentials.certificate, PEM_read_bio_X509, X509_free);
  const auto key = FromPem(credentials.key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (!authority) return Invalid("ca.crt is not a PEM certificate");
  if (!certificate) return Invalid("tls.crt is not a PEM certificate");
  if (!key) return Invalid("tls.key is not a PEM key without a password");
  if (X509_check_private_key(certificate.get(), key.get()) != 1)
    return Invalid("tls.key is not the key of tls.crt");

  const Owned<X509_STORE> trusted(X509_STORE_new(), X509_STORE_free);
  const Owned<X509_STORE_CTX> check(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  X509_STORE_add_cert(trusted.get(), authority.get());
  X509_STORE_CTX_init(check.get(), trusted.get(), certificate.get(), nullptr);
  X509_VERIFY_PARAM_set1_host(X509_STORE_CTX_get0_param(check.get()), kCertifiedName, 0);
  if (X509_verify_cert(check.get()) == 1) return absl::OkStatus();
  return Invalid("tls.crt is not a certificate from ca.crt for the name ", kCertifiedName, ": ",
                 X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get())));
}

}  // namespace

void KeepOpenSslUntilExit() { OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr); }

absl::StatusOr<Credentials> MakeCredentials() {
  const Identity authority;
  const Identity member;
  if (!Certify(authority, absl::StrCat("deguv cluster ", UniqueId()), authority,
               {{NID_basic_constraints, "critical,CA:TRUE"},
                {NID_key_usage, "critical,keyCertSign"},
                {NID_subject_key_identifier, "hash"}}) ||
      !Certify(member, kCertifiedName, authority,
               {{NID_basic_constraints, "critical,CA:FALSE"},
                {NID_key_usage, "critical,digitalSignature"},
                {NID_ext_key_usage, "serverAuth,clientAuth"},
                {NID_authority_key_identifier, "keyid"},
                {NID_subject_alt_name,
                 absl::StrCat("DNS:", kCertifiedName, ",DNS:localhost,IP:127.0.0.1")}})) {
    return absl::InternalError("OpenSSL could not make a certificate");
  }
  return Credentials{.authority = ToPem(PEM_write_bio_X509, authority.certificate.get()),
                     .certificate = ToPem(PEM_write_bio_X509, member.certificate.get()),
                     .key = ToPem(PEM_write_bio_PrivateKey, member.key.get(), nullptr, nullptr, 0,
                                  nullptr, nullptr)};
}

absl::StatusOr<Credentials> LoadCredentials(const Path& folder) {
  Credentials credentials;
  for (const auto& [name, part] : kFiles) {
    ASSIGN_OR_RETURN(credentials.*part, ReadFile(folder / name, kLargestFile));
  }
  RETURN_IF_ERROR(Within(folder.string(), Check(credentials)));
  return credentials;
}

absl::StatusOr<bool> EnsureCredentials(const Path& folder) {
  RETURN_IF_ERROR(MakeFolder(folder));
  if (std::ranges::any_of(kFiles, [&](auto& file) { return exists(folder / file.first); })) {
    RETURN_IF_ERROR(LoadCredentials(folder).status());
    return false;
  }
  ASSIGN_OR_RETURN(const Credentials credentials, MakeCredentials());
  for (const auto& [name, part] : kFiles) {
    RETURN_IF_ERROR(WriteFileAtomically(folder / name, credentials.*part,
                                        part == &Credentials::key ? 0600 : 0644));
  }
  return true;
}

}  // namespace deguv
