#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>

namespace gangway {

/// The result of a receive or a probe. `auto [from, count] = ...` leaves out the tag, which the caller usually knows.
struct received {
  int from = 0;
  /// The number of elements received, which may be fewer than the buffer holds.
  std::size_t count = 0;
  int tag = 0;

  template <std::size_t Index>
  auto get() const {
    return std::get<Index>(std::tuple{from, count});
  }
};

/// Pass this as the rank of a receive to accept a message from whichever member sends first. No arithmetic on
/// ranks, such as `rank - 1`, gives this value by accident.
inline constexpr int anyone = std::numeric_limits<int>::min();

/// The null peer, for the edge of a grid: a send to it does nothing, and a receive from it gets an empty message.
inline constexpr int nobody = anyone + 1;

/// Pass this as the tag of a receive to accept a message with any tag. The 255 values above it are the library's.
inline constexpr int any_tag = std::numeric_limits<int>::min();

namespace detail {

/// A tag for the library's own messages on a user's group, which `any_tag` does not match. `number` is below 255.
constexpr int library_tag(std::uint8_t number) { return any_tag + 1 + number; }

/// Whether a receive with the tag `wanted` takes a message with the tag `sent`.
constexpr bool tag_accepts(std::uint32_t wanted, std::uint32_t sent) {
  return wanted == sent || (static_cast<int>(wanted) == any_tag && static_cast<int>(sent) > library_tag(254));
}

}  // namespace detail
}  // namespace gangway

template <>
struct std::tuple_size<gangway::received> : std::integral_constant<std::size_t, 2> {};

template <std::size_t Index>
struct std::tuple_element<Index, gangway::received> : std::tuple_element<Index, std::tuple<int, std::size_t>> {};
