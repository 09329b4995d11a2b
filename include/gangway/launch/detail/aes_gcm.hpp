#pragma once

#include <memory>
#include <span>

#include <openssl/evp.h>

#include <gangway/core/detail/sha256.hpp>

namespace gangway::detail {

inline constexpr int gcm_nonce_bytes = 12, gcm_tag_bytes = 16;

/// Encrypts or decrypts `bytes` in place with AES-256-GCM. Their end is the tag, which it writes or checks. Returns
/// false if that does not match.
inline bool apply_aes_gcm(const digest& key, std::span<const unsigned char, gcm_nonce_bytes> nonce, bool encrypts,
                          std::span<unsigned char> bytes) {
  if (std::ssize(bytes) < gcm_tag_bytes) return false;
  const int size = static_cast<int>(bytes.size()) - gcm_tag_bytes;
  unsigned char* const tag = bytes.data() + size;
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owner{::EVP_CIPHER_CTX_new(), ::EVP_CIPHER_CTX_free};
  EVP_CIPHER_CTX* const cipher = owner.get();
  int written = 0;
  return cipher != nullptr &&
         ::EVP_CipherInit(cipher, ::EVP_aes_256_gcm(), key.data(), nonce.data(), encrypts ? 1 : 0) == 1 &&
         ::EVP_CipherUpdate(cipher, bytes.data(), &written, bytes.data(), size) == 1 &&
         (encrypts || ::EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, gcm_tag_bytes, tag) == 1) &&
         ::EVP_CipherFinal(cipher, tag, &written) == 1 &&
         (!encrypts || ::EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, gcm_tag_bytes, tag) == 1);
}

}  // namespace gangway::detail
