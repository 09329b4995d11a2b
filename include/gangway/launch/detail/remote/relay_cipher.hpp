#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <openssl/evp.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/sha256.hpp>

namespace gangway::detail::control {

/// One end's encryption of the messages between a launcher and its srun relay, which share no secret yet: ECDH on P-256
/// with new keys, and then AES-256-GCM. Each direction numbers its messages, so that none can be replayed or reordered.
class relay_cipher {
 public:
  relay_cipher();

  /// In hexadecimal.
  const std::string& public_key() const { return public_key_; }

  /// Call it once, before the other calls. Throws `errc::protocol` if the key is invalid.
  void agree_with(std::string_view peers_public_key);

  bool has_agreed() const { return sending_key_.has_value(); }

  /// Returns hexadecimal digits.
  std::string encrypt(std::string_view message);

  /// Throws `errc::protocol` unless this is the peer's next message, unchanged.
  std::string decrypt(std::string_view digits);

 private:
  std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> own_key_{nullptr, ::EVP_PKEY_free};
  std::string public_key_;
  std::optional<digest> sending_key_, receiving_key_;
  std::uint64_t sent_ = 0, received_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/remote/relay_cipher.ipp>
#endif
