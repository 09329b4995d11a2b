#pragma once

#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/handshake.hpp>

namespace gangway::detail::auth {

inline bool equal_in_constant_time(const hmac& a, const hmac& b) { return ::CRYPTO_memcmp(&a, &b, sizeof a) == 0; }

GANGWAY_INLINE response authenticator::respond(const challenge& from_server, std::uint32_t claim) const {
  response made{.random = random_bytes<16>(), .claim = claim};
  made.mac = sign("response", from_server, made, 0);
  return made;
}

GANGWAY_INLINE bool authenticator::accepts(const challenge& from_server, const response& from_client) const {
  return equal_in_constant_time(from_client.mac, sign("response", from_server, from_client, 0));
}

GANGWAY_INLINE verdict authenticator::admit(const challenge& from_server, const response& from_client,
                                            std::uint32_t answer) const {
  return {answer, sign("verdict", from_server, from_client, answer)};
}

GANGWAY_INLINE bool authenticator::accepts(const challenge& from_server, const response& from_client,
                                           const verdict& reply) const {
  return equal_in_constant_time(reply.mac, sign("verdict", from_server, from_client, reply.answer));
}

GANGWAY_INLINE hmac authenticator::sign(std::string_view step, const challenge& from_server,
                                        const response& from_client, std::uint32_t answer) const {
  wire_writer text;
  text.put(step).put(scope_).put(from_server).put(from_client.random).put(from_client.claim).put(answer);
  const std::string& key = key_.reveal();
  hmac mac{};
  if (::HMAC(::EVP_sha256(), key.data(), static_cast<int>(key.size()),
             reinterpret_cast<const unsigned char*>(text.bytes().data()), text.bytes().size(), mac.data(),
             nullptr) == nullptr) {
    fail(errc::system, "OpenSSL cannot compute an HMAC");
  }
  return mac;
}

}  // namespace gangway::detail::auth
