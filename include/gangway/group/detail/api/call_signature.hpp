#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include <fmt/format.h>

#include <gangway/group/half.hpp>
#include <gangway/group/reductions.hpp>

namespace gangway::detail {

enum class call_kind : std::uint8_t {
  none,
  send,
  receive,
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
  // Those from here on have a root.
  broadcast,
  reduce,
  gather,
  gather_uneven,
  scatter,
  scatter_uneven,
};

enum class element_kind : std::uint8_t { none, byte, signed_integer, unsigned_integer, floating, bfloat, other };

template <class T>
constexpr element_kind kind_of_element() {
  if (std::same_as<T, std::byte>) return element_kind::byte;
  // Whether char is signed differs between processors, and must not set their members at odds.
  if (std::same_as<T, char> || std::unsigned_integral<T>) return element_kind::unsigned_integer;
  if (std::signed_integral<T>) return element_kind::signed_integer;
  if (std::floating_point<T> || std::same_as<T, half>) return element_kind::floating;
  return std::same_as<T, bfloat16> ? element_kind::bfloat : element_kind::other;
}

/// All that members must agree on in a call. It travels with every message, so that a disagreement is caught.
struct call_signature {
  call_kind kind = call_kind::none;
  element_kind element = element_kind::none;
  reduction_kind reduction = reduction_kind::none;
  std::array<std::uint8_t, 5> padding{};
  std::uint32_t element_size = 0;
  /// The root; in a send, the sender's rank; in an uneven reduce-scatter, a digest of the counts.
  std::int32_t root = 0;
  /// Elements, in the calls whose members all give the same number.
  std::uint64_t count = 0;

  bool collective() const { return kind >= call_kind::join; }
  bool rooted() const { return kind >= call_kind::broadcast; }
  bool operator==(const call_signature& other) const { return std::memcmp(this, &other, sizeof other) == 0; }
};

template <class Kind, std::size_t Count>
const char* name_among(const std::array<const char*, Count>& names, Kind kind) {
  return static_cast<std::size_t>(kind) < Count ? names[static_cast<std::size_t>(kind)] : "?";
}

inline const char* name_of(call_kind kind) {
  static constexpr auto names = std::to_array({"no call",
                                               "send",
                                               "receive",
                                               "join",
                                               "split",
                                               "barrier",
                                               "allreduce",
                                               "allgather",
                                               "allgather_uneven",
                                               "all_to_all",
                                               "all_to_all_uneven",
                                               "reduce_scatter",
                                               "reduce_scatter_uneven",
                                               "scan",
                                               "broadcast",
                                               "reduce",
                                               "gather",
                                               "gather_uneven",
                                               "scatter",
                                               "scatter_uneven"});
  return name_among(names, kind);
}

inline std::string element_name(const call_signature& call) {
  if (call.element == element_kind::byte) return "byte";
  if (call.element == element_kind::other) return fmt::format("{}-byte object", call.element_size);
  static constexpr auto names = std::to_array({"", "", "int", "uint", "float", "bfloat"});
  return fmt::format("{}{}", name_among(names, call.element), call.element_size * 8);
}

/// Such as "reduce(4 x float32, sum, root 2)".
[[gnu::noinline]] inline std::string describe(const call_signature& call) {
  static constexpr auto reductions =
      std::to_array({"", "sum", "product", "min", "max", "bit_and", "bit_or", "bit_xor", "custom reduction"});
  std::string text = name_of(call.kind);
  if (call.element == element_kind::none) return text;
  const bool counted = call.count > 0 || !text.ends_with("uneven");
  text += fmt::format("({}{}", counted ? fmt::format("{} x ", call.count) : "", element_name(call));
  if (call.reduction != reduction_kind::none) text += fmt::format(", {}", name_among(reductions, call.reduction));
  if (call.rooted()) text += fmt::format(", root {}", call.root);
  return text + ')';
}

}  // namespace gangway::detail
