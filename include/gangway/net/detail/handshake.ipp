#pragma once

#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/handshake.hpp>

namespace gangway::detail::proof {

inline bool equal_in_constant_time(const signature& a, const signature& b) {
  return ::CRYPTO_memcmp(&a, &b, sizeof a) == 0;
}

GANGWAY_INLINE response prover::respond(const challenge& asked, std::uint32_t claim) const {
  response made{.random = random_bytes<16>(), .claim = claim};
  made.mark = sign("response", asked, made, 0);
  return made;
}

GANGWAY_INLINE bool prover::accepts(const challenge& asked, const response& given) const {
  return equal_in_constant_time(given.mark, sign("response", asked, given, 0));
}

GANGWAY_INLINE verdict prover::admit(const challenge& asked, const response& given, std::uint32_t answer) const {
  return {answer, sign("verdict", asked, given, answer)};
}

GANGWAY_INLINE bool prover::accepts(const challenge& asked, const response& given, const verdict& heard) const {
  return equal_in_constant_time(heard.mark, sign("verdict", asked, given, heard.answer));
}

GANGWAY_INLINE signature prover::sign(std::string_view step, const challenge& asked, const response& given,
                                      std::uint32_t answer) const {
  wire_writer text;
  text.put(step).put(scope_).put(asked).put(given.random).put(given.claim).put(answer);
  const std::string& key = key_.reveal();
  signature mark{};
  if (::HMAC(::EVP_sha256(), key.data(), static_cast<int>(key.size()),
             reinterpret_cast<const unsigned char*>(text.bytes().data()), text.bytes().size(), mark.data(),
             nullptr) == nullptr) {
    fail(errc::system, "OpenSSL cannot compute an HMAC");
  }
  return mark;
}

}  // namespace gangway::detail::proof
