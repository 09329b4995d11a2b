#pragma once

#include <memory>

#include <openssl/evp.h>

#include <gangway/core/detail/base64.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/launch/detail/failover/run_record.hpp>

namespace gangway::detail::control {

inline constexpr int gcm_nonce_bytes = 12, gcm_tag_bytes = 16;

/// `box` is the nonce, the text and the tag. Changes the text in place, and writes the tag or checks it.
inline bool apply_aes_gcm(const digest& key, std::string& box, bool encrypts) {
  const int size = static_cast<int>(box.size()) - gcm_nonce_bytes - gcm_tag_bytes;
  if (size < 0) return false;
  auto* const nonce = reinterpret_cast<unsigned char*>(box.data());
  auto* const text = nonce + gcm_nonce_bytes;
  auto* const tag = text + size;
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owner{::EVP_CIPHER_CTX_new(), ::EVP_CIPHER_CTX_free};
  EVP_CIPHER_CTX* const cipher = owner.get();
  int written = 0;
  return cipher != nullptr &&
         ::EVP_CipherInit_ex(cipher, ::EVP_aes_256_gcm(), nullptr, key.data(), nonce, encrypts ? 1 : 0) == 1 &&
         ::EVP_CipherUpdate(cipher, text, &written, text, size) == 1 &&
         (encrypts || ::EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, gcm_tag_bytes, tag) == 1) &&
         ::EVP_CipherFinal_ex(cipher, tag, &written) == 1 &&
         (!encrypts || ::EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, gcm_tag_bytes, tag) == 1);
}

GANGWAY_INLINE record_cipher::record_cipher(const secret& key, std::string_view place)
    // The label names the format, so a record in another format counts as a stranger's.
    : key_{sha256({"gangway run record 1", wire_writer{}.put(place).put(key.reveal()).bytes()})} {}

GANGWAY_INLINE std::string record_cipher::seal(const run_record& record) const {
  std::string box = wire_writer{}.put(random_bytes<gcm_nonce_bytes>()).bytes() + serialize(record);
  box.append(gcm_tag_bytes, '\0');
  if (!apply_aes_gcm(key_, box, true)) fail(errc::system, "OpenSSL cannot encrypt the job's record");
  return to_base64(box);
}

GANGWAY_INLINE std::optional<run_record> record_cipher::open(std::string_view text) const {
  auto box = from_base64(text);
  if (!box || !apply_aes_gcm(key_, *box, false)) return std::nullopt;
  return deserialize<run_record>(
      std::string_view{*box}.substr(gcm_nonce_bytes, box->size() - gcm_nonce_bytes - gcm_tag_bytes));
}

}  // namespace gangway::detail::control
