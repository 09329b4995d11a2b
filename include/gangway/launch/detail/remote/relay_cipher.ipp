#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <vector>

#include <openssl/ec.h>
#include <openssl/x509.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/launch/detail/aes_gcm.hpp>
#include <gangway/launch/detail/remote/relay_cipher.hpp>

namespace gangway::detail::control {

using key_context = std::unique_ptr<EVP_PKEY_CTX, void (*)(EVP_PKEY_CTX*)>;

/// Empty unless all of `digits` are pairs of hexadecimal digits.
inline std::vector<unsigned char> from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return {};
  std::vector<unsigned char> bytes(digits.size() / 2);
  const char* pair = digits.data();
  for (unsigned char& byte : bytes) {
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return {};
    pair += 2;
  }
  return bytes;
}

inline std::array<unsigned char, gcm_nonce_bytes> nonce_of_message(std::uint64_t number) {
  std::array<unsigned char, gcm_nonce_bytes> nonce{};
  std::memcpy(nonce.data(), &number, sizeof number);
  return nonce;
}

GANGWAY_INLINE relay_cipher::relay_cipher() {
  const key_context maker{::EVP_PKEY_CTX_new_id(EVP_PKEY_EC, nullptr), ::EVP_PKEY_CTX_free};
  EVP_PKEY* made = nullptr;
  const bool ok = maker && ::EVP_PKEY_keygen_init(maker.get()) == 1 &&
                  EVP_PKEY_CTX_set_ec_paramgen_curve_nid(maker.get(), NID_X9_62_prime256v1) == 1 &&
                  ::EVP_PKEY_keygen(maker.get(), &made) == 1;
  own_key_.reset(made);
  std::vector<unsigned char> encoded(ok ? std::max(::i2d_PUBKEY(made, nullptr), 0) : 0);
  if (unsigned char* end = encoded.data(); encoded.empty() || ::i2d_PUBKEY(made, &end) <= 0) {
    fail(errc::system, "OpenSSL cannot make a P-256 key");
  }
  public_key_ = to_hex(encoded);
}

GANGWAY_INLINE void relay_cipher::agree_with(std::string_view peers_public_key) {
  const auto encoded = from_hex(peers_public_key);
  const unsigned char* start = encoded.data();
  const decltype(own_key_) peer{encoded.empty() ? nullptr : ::d2i_PUBKEY(nullptr, &start, std::ssize(encoded)),
                                ::EVP_PKEY_free};
  const key_context exchange{::EVP_PKEY_CTX_new(own_key_.get(), nullptr), ::EVP_PKEY_CTX_free};
  digest shared{};
  std::size_t size = shared.size();
  const bool ok = peer && exchange && peers_public_key != public_key_ && ::EVP_PKEY_derive_init(exchange.get()) == 1 &&
                  ::EVP_PKEY_derive_set_peer(exchange.get(), peer.get()) == 1 &&
                  ::EVP_PKEY_derive(exchange.get(), shared.data(), &size) == 1;
  if (!ok) fail(errc::protocol, "an invalid key arrived through srun");
  sending_key_ = sha256({to_hex(shared), public_key_, peers_public_key});
  receiving_key_ = sha256({to_hex(shared), peers_public_key, public_key_});
}

GANGWAY_INLINE std::string relay_cipher::encrypt(std::string_view message) {
  std::vector<unsigned char> bytes(message.size() + gcm_tag_bytes);
  std::ranges::copy(message, bytes.begin());
  if (!apply_aes_gcm(sending_key_.value(), nonce_of_message(sent_++), true, bytes)) {
    fail(errc::system, "OpenSSL cannot encrypt with AES-GCM");
  }
  return to_hex(bytes);
}

GANGWAY_INLINE std::string relay_cipher::decrypt(std::string_view digits) {
  auto bytes = from_hex(digits);
  if (!apply_aes_gcm(receiving_key_.value(), nonce_of_message(received_++), false, bytes)) {
    fail(errc::protocol, "a message was altered on its way through srun");
  }
  return {bytes.begin(), bytes.end() - gcm_tag_bytes};
}

}  // namespace gangway::detail::control
