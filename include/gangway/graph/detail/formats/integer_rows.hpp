#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/feature_reader.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

/// Widens little-endian integers or booleans. An unsigned value from 2^63 on becomes negative.
inline std::vector<std::int64_t> widen_integers(element_type type, std::span<const std::byte> bytes,
                                                std::string_view feature) {
  const auto widen = [&]<class T>(T value) {
    std::vector<std::int64_t> values(bytes.size() / sizeof value);
    for (std::size_t at = 0; at < values.size(); ++at) {
      std::memcpy(&value, &bytes[at * sizeof value], sizeof value);
      values[at] = type == element_type::boolean ? std::int64_t{value != 0} : static_cast<std::int64_t>(+value);
    }
    return values;
  };
  switch (type) {
    case element_type::boolean:
    case element_type::uint8:
      return widen(std::uint8_t{});
    case element_type::int8:
      return widen(std::int8_t{});
    case element_type::int16:
      return widen(std::int16_t{});
    case element_type::uint16:
      return widen(std::uint16_t{});
    case element_type::int32:
      return widen(std::int32_t{});
    case element_type::uint32:
      return widen(std::uint32_t{});
    case element_type::int64:
    case element_type::uint64:
      return widen(std::int64_t{});
    default:
      fail(errc::bad_input, "{} holds {}, but integers or booleans are needed", feature, name_of(type));
  }
}

inline std::vector<std::int64_t> read_integers(feature_reader& reader, std::int64_t first_row, std::size_t rows,
                                               std::string_view feature) {
  std::vector<char> bytes(rows * reader.row_bytes());
  if (rows > 0) reader.read(first_row, bytes);
  return widen_integers(reader.type(), std::as_bytes(std::span{bytes}), feature);
}

inline void require_weights(std::span<const std::int64_t> weights, std::string_view feature) {
  for (const std::int64_t weight : weights) {
    if (weight >= 0 && weight <= max_metis_weight) continue;
    fail(errc::bad_input, "{} holds {}, but a weight must be from 0 to {}", feature, weight, max_metis_weight);
  }
}

inline void require_one_column(const feature_reader& reader, std::string_view feature) {
  if (reader.row_bytes() == size_of(reader.type())) return;
  fail(errc::bad_input, "{} has {} values in a row, but one is needed", feature,
       reader.row_bytes() / size_of(reader.type()));
}

}  // namespace gangway::detail
