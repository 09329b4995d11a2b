#pragma once

#include <memory>

#include <openssl/evp.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/sha256.hpp>

namespace gangway::detail {

GANGWAY_INLINE digest sha256(std::initializer_list<std::string_view> parts) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash{::EVP_MD_CTX_new(), ::EVP_MD_CTX_free};
  bool ok = hash && ::EVP_DigestInit(hash.get(), ::EVP_sha256()) == 1;
  for (const std::string_view part : parts) ok = ok && ::EVP_DigestUpdate(hash.get(), part.data(), part.size()) == 1;
  digest result{};
  if (!ok || ::EVP_DigestFinal(hash.get(), result.data(), nullptr) != 1) {
    fail(errc::system, "OpenSSL cannot compute SHA-256");
  }
  return result;
}

}  // namespace gangway::detail
