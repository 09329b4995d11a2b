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

/// How both ends of a new connection prove that they know the secret, with no I/O. Three messages of fixed size:
///
///     listener -> challenge   a fresh nonce
///     caller   -> response    its own nonce and a claim (who it is), signed
///     listener -> verdict     an answer to the claim, signed
///
/// Signatures cover both nonces, so none can be replayed, and a `scope` that both ends know without sending it (which
/// service, job and generation), so a member of another job fails as a stranger does.
namespace gangway::detail::proof {

using nonce = std::array<unsigned char, 16>;
using signature = std::array<unsigned char, 32>;

/// The last byte is the version of everything that Gangway sends over a connection.
inline constexpr std::array<char, 8> greeting{'g', 'a', 'n', 'g', 'w', 'a', 'y', 1};

struct challenge {
  std::array<char, 8> hello = greeting;
  nonce random{};
};

struct response {
  nonce random{};
  std::uint32_t claim = 0;
  signature mark{};
};

/// One with no signature tells the caller that it was refused.
struct verdict {
  std::uint32_t answer = 0;
  signature mark{};
};

inline challenge make_challenge() { return {.random = random_bytes<16>()}; }

class prover {
 public:
  prover(secret key, std::string scope) : key_{std::move(key)}, scope_{std::move(scope)} {}

  response respond(const challenge& asked, std::uint32_t claim = 0) const;

  bool accepts(const challenge& asked, const response& given) const;

  verdict admit(const challenge& asked, const response& given, std::uint32_t answer = 0) const;

  bool accepts(const challenge& asked, const response& given, const verdict& heard) const;

 private:
  signature sign(std::string_view step, const challenge& asked, const response& given, std::uint32_t answer) const;

  secret key_;
  std::string scope_;
};

}  // namespace gangway::detail::proof

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/handshake.ipp>
#endif
