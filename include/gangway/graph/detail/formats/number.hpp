// Numbers on their way from a file to an array. A conversion is exact or is refused, except that a fraction is rounded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/element_type.hpp>

namespace gangway::detail {

/// A value of any `element_type`.
struct number {
  enum class kind : std::uint8_t {
    integer,      ///< Written or stored as an integer, so it must not be rounded.
    whole_float,  ///< A float that is known to be exactly this integer.
    other,
  };

  long double value = 0;  ///< Holds every 64-bit integer exactly.
  kind is = kind::integer;
};

/// An integer, or a float that spells out every digit of one: `3`, `3.0`, or `np.savetxt`'s `3.000000e+00`. A
/// spreadsheet's `1.23457E+11` has lost digits, and `1.000` may be a thousand, so neither counts.
std::optional<std::int64_t> parse_whole(std::string_view text);

/// Any number, including `nan` and `inf`, or `true` or `false` in any case.
std::optional<number> parse_cell(std::string_view text);

/// Whether `word` is a marker for a missing number, such as `NA` or `#REF!`.
bool is_missing_value(std::string_view word);

/// Whether `word` is a name or a string, and neither a number, a damaged one nor a missing one.
bool is_name(std::string_view word);

number load_number(const char* bytes, element_type type);

/// Returns false if `type` cannot hold it.
bool store_number(number value, element_type type, char* bytes);

std::string text_of(number value);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/number.ipp>
#endif
