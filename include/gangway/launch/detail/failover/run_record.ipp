#pragma once

#include <span>

#include <gangway/core/detail/base64.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/launch/detail/aes_gcm.hpp>
#include <gangway/launch/detail/failover/run_record.hpp>

namespace gangway::detail::control {

/// `box` is the nonce, the text and the tag.
inline bool apply_to_box(const digest& key, std::string& box, bool encrypts) {
  const std::span bytes{reinterpret_cast<unsigned char*>(box.data()), box.size()};
  return std::ssize(bytes) >= gcm_nonce_bytes &&
         apply_aes_gcm(key, bytes.first<gcm_nonce_bytes>(), encrypts, bytes.subspan(gcm_nonce_bytes));
}

GANGWAY_INLINE record_cipher::record_cipher(const secret& key, std::string_view place)
    // The label names the format, so a record in another format counts as a stranger's.
    : key_{sha256({"gangway run record 1", wire_writer{}.put(place).put(key.reveal()).bytes()})} {}

GANGWAY_INLINE std::string record_cipher::seal(const run_record& record) const {
  std::string box = wire_writer{}.put(random_bytes<gcm_nonce_bytes>()).bytes() + serialize(record);
  box.append(gcm_tag_bytes, '\0');
  if (!apply_to_box(key_, box, true)) fail(errc::system, "OpenSSL cannot encrypt the job's record");
  return to_base64(box);
}

GANGWAY_INLINE std::optional<run_record> record_cipher::open(std::string_view text) const {
  auto box = from_base64(text);
  if (!box || !apply_to_box(key_, *box, false)) return std::nullopt;
  return deserialize<run_record>(
      std::string_view{*box}.substr(gcm_nonce_bytes, box->size() - gcm_nonce_bytes - gcm_tag_bytes));
}

}  // namespace gangway::detail::control
