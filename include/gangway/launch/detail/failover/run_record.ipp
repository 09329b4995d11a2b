#pragma once

#include <span>

#include <fmt/format.h>

#include <gangway/core/detail/base64.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/aes_gcm.hpp>
#include <gangway/launch/detail/failover/run_record.hpp>

namespace gangway::detail::control {

/// `box` is the nonce, the text and the tag.
inline bool apply_to_box(const digest& key, std::string& box, bool encrypts) {
  const std::span bytes{reinterpret_cast<unsigned char*>(box.data()), box.size()};
  return std::ssize(bytes) >= gcm_nonce_bytes &&
         apply_aes_gcm(key, bytes.first<gcm_nonce_bytes>(), encrypts, bytes.subspan(gcm_nonce_bytes));
}

inline std::optional<int> record_format_of(std::string_view text) {
  return parse_integer<int>(text.substr(0, text.find(':')));
}

GANGWAY_INLINE record_cipher::record_cipher(const secret& key, std::string_view place)
    : key_{sha256({fmt::format("gangway run record {}", format), wire_writer{}.put(place).put(key.reveal()).bytes()})} {
}

GANGWAY_INLINE std::string record_cipher::seal(const run_record& record) const {
  std::string box = wire_writer{}.put(random_bytes<gcm_nonce_bytes>()).bytes() + serialize(record);
  box.append(gcm_tag_bytes, '\0');
  if (!apply_to_box(key_, box, true)) fail(errc::system, "OpenSSL cannot encrypt the job's record");
  return fmt::format("{}:{}", format, to_base64(box));
}

GANGWAY_INLINE std::optional<run_record> record_cipher::open(std::string_view text) const {
  if (record_format_of(text) != format) return std::nullopt;
  auto box = from_base64(text.substr(text.find(':') + 1));
  if (!box || !apply_to_box(key_, *box, false)) return std::nullopt;
  return deserialize<run_record>(
      std::string_view{*box}.substr(gcm_nonce_bytes, box->size() - gcm_nonce_bytes - gcm_tag_bytes));
}

GANGWAY_INLINE std::string record_cipher::describe_stranger(std::string_view text) {
  const int found = record_format_of(text).value_or(format);
  if (found == format) return "a job with another secret (check GANGWAY_SECRET_FILE)";
  return fmt::format(
      "a job of another version of Gangway, with record format {} and not {}: use one version everywhere", found,
      format);
}

GANGWAY_INLINE std::size_t record_cipher::max_state_bytes(std::size_t sealed_bytes) {
  constexpr std::size_t other_fields = 16'000;
  return sealed_bytes / 4 * 3 - other_fields;
}

}  // namespace gangway::detail::control
