// The lines that a lookup prints.
#pragma once

#include <charconv>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/lookup/id_map.hpp>

namespace gangway::detail {

inline constexpr std::string_view id_lookup_stage = "Looking up IDs";

/// Formats columns of integers as one line for each row, separated by spaces.
template <class First, class... Rest>
std::string columns_as_lines(const std::vector<First>& first, const std::vector<Rest>&... rest) {
  constexpr std::size_t max_digits = 20;
  std::string text((1 + sizeof...(rest)) * (max_digits + 1) * first.size(), '\0');
  char* end = text.data();
  const auto put = [&](auto number) {
    end = std::to_chars(end, end + max_digits, number).ptr;
    *end++ = ' ';
  };
  for (std::size_t row = 0; row < first.size(); ++row) {
    put(first[row]);
    (put(rest[row]), ...);
    end[-1] = '\n';
  }
  text.resize(end - text.data());
  return text;
}

inline std::string typed_ids_as_lines(const id_map& map, std::span<const std::int64_t> ids) {
  std::vector<std::uint32_t> types(ids.size());
  std::vector<std::int64_t> typed_ids(ids.size());
  map.to_typed(ids, types, typed_ids);
  return columns_as_lines(types, typed_ids);
}

}  // namespace gangway::detail
