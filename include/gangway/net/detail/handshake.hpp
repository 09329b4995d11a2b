#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/secret.hpp>

/// Mutual challenge-response authentication with the job's secret, without I/O. There are three fixed-size messages:
///
///     server -> challenge   a fresh nonce
///     client -> response    its own nonce and a claim (its identity), with an HMAC
///     server -> verdict     an answer to the claim, with an HMAC
///
/// Each HMAC covers both nonces, which prevents replay, and a `scope` that both ends know without sending it (the
/// service, job and generation), so a member of another job is rejected even if it has the same secret.
namespace gangway::detail::auth {

using nonce = std::array<unsigned char, 16>;
using hmac = std::array<unsigned char, 32>;

/// The last byte is the version of everything that Gangway sends over a connection.
inline constexpr std::array<char, 8> greeting{'g', 'a', 'n', 'g', 'w', 'a', 'y', 2};

struct challenge {
  std::array<char, 8> hello = greeting;
  nonce random{};
};

struct response {
  nonce random{};
  std::uint32_t claim = 0;
  hmac mac{};
};

/// A verdict whose HMAC is zero tells the client that it was rejected.
struct verdict {
  std::uint32_t answer = 0;
  hmac mac{};
};

inline challenge make_challenge() { return {.random = random_bytes<16>()}; }

/// Signs and verifies the messages, for either end.
class authenticator {
 public:
  authenticator(secret key, std::string scope) : key_{std::move(key)}, scope_{std::move(scope)} {}

  response respond(const challenge& from_server, std::uint32_t claim = 0) const;

  bool accepts(const challenge& from_server, const response& from_client) const;

  verdict admit(const challenge& from_server, const response& from_client, std::uint32_t answer = 0) const;

  bool accepts(const challenge& from_server, const response& from_client, const verdict& reply) const;

 private:
  hmac sign(std::string_view step, const challenge& from_server, const response& from_client,
            std::uint32_t answer) const;

  secret key_;
  std::string scope_;
};

}  // namespace gangway::detail::auth

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/handshake.ipp>
#endif
