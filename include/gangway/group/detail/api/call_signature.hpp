#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/half.hpp>
#include <gangway/group/reductions.hpp>

namespace gangway::detail {

enum class call_kind : std::uint8_t {
  none,
  send,
  receive,
  sendrecv,
  probe,
  join,
  split,
  barrier,
  allreduce,
  allgather,
  allgather_uneven,
  all_to_all,
  all_to_all_uneven,
  reduce_scatter,
  reduce_scatter_uneven,
  scan,
  commit,  ///< Either round of `state::commit`.
  // The calls from here on have a root.
  broadcast,
  reduce,
  gather,
  gather_uneven,
  scatter,
  scatter_uneven,
};

enum class element_kind : std::uint8_t {
  none,
  byte,
  signed_integer,
  unsigned_integer,
  floating,
  bfloat,
  other,
  widened_half,  ///< The caller's buffers hold `half`, and the messages `float`.
};

template <class T>
constexpr element_kind kind_of_element() {
  if (std::same_as<T, std::byte>) return element_kind::byte;
  // Whether char is signed depends on the processor, which must not cause a mismatch between members.
  if (std::same_as<T, char> || std::unsigned_integral<T>) return element_kind::unsigned_integer;
  if (std::signed_integral<T>) return element_kind::signed_integer;
  if (std::floating_point<T> || std::same_as<T, half>) return element_kind::floating;
  return std::same_as<T, bfloat16> ? element_kind::bfloat : element_kind::other;
}

/// Everything that members must agree on in a call. It travels with every message, so that a mismatch is detected.
struct call_signature {
  call_kind kind = call_kind::none;
  element_kind element = element_kind::none;
  reduction_kind reduction = reduction_kind::none;
  std::array<std::uint8_t, 5> padding{};
  std::uint32_t element_size = 0;
  /// The root of a collective. In a send it is the sender's rank, and in an uneven reduce-scatter a hash of the counts.
  std::int32_t root = 0;
  /// The number of elements, in calls where all members must pass the same number.
  std::uint64_t count = 0;

  bool collective() const { return kind >= call_kind::join; }
  bool sends() const { return kind == call_kind::send || kind == call_kind::sendrecv; }
  /// Whether it waits for a user's message.
  bool receives() const { return kind > call_kind::send && !collective(); }
  bool rooted() const { return kind >= call_kind::broadcast; }
  bool operator==(const call_signature& other) const { return std::memcmp(this, &other, sizeof other) == 0; }
};

template <class Kind, std::size_t Count>
const char* name_among(const std::array<const char*, Count>& names, Kind kind) {
  return static_cast<std::size_t>(kind) < Count ? names[static_cast<std::size_t>(kind)] : "?";
}

const char* name_of(call_kind kind);

/// Describes a call for messages, such as "reduce(4 x float32, sum, root 2)".
std::string describe(const call_signature& call);

/// Describes a tag for messages: "tag 5" or "any tag".
std::string describe_tag(std::uint32_t tag);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/api/call_signature.ipp>
#endif
