#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

/// PyTorch's TCPStore protocol, which follows the handshake if the store has a secret. A request is an `op` byte and
/// its fields, serialized by `wire_writer`. There are no error replies: a bad request closes the connection.
namespace gangway::detail::store_protocol {

enum class op : std::uint8_t {
  validate = 0x00,
  set = 0x01,
  compare_set = 0x02,
  get = 0x03,
  add = 0x04,
  check = 0x05,
  wait = 0x06,
  count_keys = 0x07,
  erase = 0x08,
  append = 0x09,
  multi_get = 0x0a,
  multi_set = 0x0b,
  cancel_wait = 0x0c,
  ping = 0x0d,
  queue_push = 0x0e,
  queue_pop = 0x0f,
  queue_length = 0x10,
  list_keys = 0x11,
  barrier = 0x12,

  // Gangway's own, for a driver that can be replaced.
  ask_receipt = 0x80,  ///< A key and a serial number. The next write leaves that number and its reply under the key.
  mirror = 0x81,       ///< A `store_version`. The reply is a serialized `store_changes`, once there are any.
};

inline constexpr std::uint32_t magic = 0x3C85F7CE;
inline constexpr std::uint8_t keys_present = 0;
inline constexpr std::uint8_t keys_missing = 1;
inline constexpr std::uint8_t wait_cancelled = 1;
inline constexpr std::uint64_t max_keys = 131072;
inline constexpr std::size_t max_request_bytes = 64 << 20;
inline constexpr std::size_t max_unsent_bytes = 64 << 20;  ///< Of replies queued for a client that is not reading.
inline constexpr std::string_view auth_scope = "store";

/// A client sets this key to give its name, by which the server can later refuse its writes.
inline constexpr std::string_view writer_key = "gangway/writer";

/// Followed by a random name for each client. See `op::ask_receipt`.
inline constexpr std::string_view receipt_prefix = "gangway-receipt/";

}  // namespace gangway::detail::store_protocol
