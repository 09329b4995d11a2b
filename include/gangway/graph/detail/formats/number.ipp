#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include <fmt/format.h>

#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/number.hpp>

namespace gangway::detail {

/// Above 2^`digits` a float's neighbours are integers too, so it may be a rounded ID.
inline number float_number(double value, int digits) {
  const bool exact = std::abs(value) < static_cast<double>(std::uint64_t{1} << digits) &&
                     value == static_cast<double>(static_cast<std::int64_t>(value));
  return {value, exact ? number::kind::whole_float : number::kind::other};
}

inline std::optional<number> parse_float(std::string_view text) {
  double value = 0;
  const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  const number found = float_number(value, 53);
  if (found.is == number::kind::other) return found;
  const auto mantissa = text.substr(0, std::min(text.find('e'), text.find('E')));
  const auto digits = std::ssize(mantissa) - text.starts_with('-') - (mantissa.find('.') != std::string_view::npos);
  const bool has_every_digit = digits >= 16 || std::abs(value) < std::pow(10.0, static_cast<double>(digits));
  return has_every_digit && !text.ends_with(".000") ? found : number{value, number::kind::other};
}

GANGWAY_INLINE std::optional<std::int64_t> parse_whole(std::string_view text) {
  if (const auto plain = parse_integer<std::int64_t>(text)) return plain;
  const auto found = parse_float(text);
  if (!found || found->is == number::kind::other) return std::nullopt;
  return static_cast<std::int64_t>(found->value);
}

GANGWAY_INLINE std::optional<number> parse_cell(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.find('.') == std::string_view::npos) {
    if (const auto plain = parse_integer<std::int64_t>(text)) return number{static_cast<long double>(*plain)};
    if (const auto large = parse_integer<std::uint64_t>(text)) return number{static_cast<long double>(*large)};
  }
  if (const auto found = parse_float(text)) return found;
  const std::string word = lower_case(text);
  if (word == "true" || word == "false") return number{word == "true" ? 1.0L : 0.0L};
  return std::nullopt;
}

GANGWAY_INLINE bool is_missing_value(std::string_view word) {
  static constexpr std::array<std::string_view, 18> marks{"nan",   "-nan",    "inf",   "-inf",    "infinity", "na",
                                                          "n/a",   "<na>",    "null",  "none",    "\\n",      "#n/a",
                                                          "#ref!", "#value!", "#num!", "#div/0!", "#name?",   "#null!"};
  const auto matches = [&](std::string_view mark) {
    return std::ranges::equal(word, mark, [](char left, char right) { return left == right || (left | ' ') == right; });
  };
  const int first = word.empty() ? 0 : word.front() | ' ';
  const bool may_match = first == 'n' || first == 'i' || first == '#' || first == '-' || first == '<' || word == "\\N";
  return may_match && word.size() <= 8 && std::ranges::any_of(marks, matches);
}

GANGWAY_INLINE bool is_name(std::string_view word) {
  const char first = word.empty() ? '0' : word.front();
  return (first < '0' || first > '9') && first != '+' && first != '-' && first != '.' && !is_missing_value(word);
}

inline double from_float16(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double special = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  const double size =
      exponent == 31 ? special : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

inline std::uint16_t to_float16(double value) {
  const double size = std::abs(value);
  int bits = std::isnan(value) ? 0x7E00 : 0x7C00;
  if (size < 65520) {
    const int exponent = std::max(std::ilogb(size), -14);
    bits = (exponent + 14) * 1024 + static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  }
  return static_cast<std::uint16_t>(bits | (std::signbit(value) ? 0x8000 : 0));
}

template <class T>
T load_value(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

GANGWAY_INLINE number load_number(const char* bytes, element_type type) {
  const auto integer = [](auto value) { return number{static_cast<long double>(value)}; };
  switch (type) {
    using enum element_type;
    case boolean:
      return integer(*bytes != 0);
    case int8:
      return integer(load_value<std::int8_t>(bytes));
    case uint8:
      return integer(load_value<std::uint8_t>(bytes));
    case int16:
      return integer(load_value<std::int16_t>(bytes));
    case uint16:
      return integer(load_value<std::uint16_t>(bytes));
    case int32:
      return integer(load_value<std::int32_t>(bytes));
    case uint32:
      return integer(load_value<std::uint32_t>(bytes));
    case int64:
      return integer(load_value<std::int64_t>(bytes));
    case uint64:
      return integer(load_value<std::uint64_t>(bytes));
    case float16:
      return float_number(from_float16(load_value<std::uint16_t>(bytes)), 11);
    case float32:
      return float_number(load_value<float>(bytes), 24);
    case float64:
      break;
  }
  return float_number(load_value<double>(bytes), 53);
}

inline bool store_float(number value, element_type type, char* bytes) {
  long double stored = 0;
  const auto put = [&](auto bits, long double meaning) {
    std::memcpy(bytes, &bits, sizeof bits);
    stored = meaning;
  };
  const auto wide = static_cast<double>(value.value);
  if (type == element_type::float16) put(to_float16(wide), from_float16(to_float16(wide)));
  if (type == element_type::float32) put(static_cast<float>(wide), static_cast<float>(wide));
  if (type == element_type::float64) put(wide, wide);
  return value.is == number::kind::integer ? stored == value.value : std::isinf(stored) == std::isinf(wide);
}

GANGWAY_INLINE bool store_number(number value, element_type type, char* bytes) {
  if (type >= element_type::float16) return store_float(value, type, bytes);
  const bool is_signed = numpy_descr(type)[1] == 'i';
  const std::uint64_t most = type == element_type::boolean ? 1 : UINT64_MAX >> (64 - 8 * size_of(type) + is_signed);
  const auto top = static_cast<long double>(most);
  if (value.is == number::kind::other || value.value > top || value.value < (is_signed ? -top - 1 : 0)) return false;
  const auto bits = is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value.value))
                              : static_cast<std::uint64_t>(value.value);
  std::memcpy(bytes, &bits, size_of(type));
  return true;
}

GANGWAY_INLINE std::string text_of(number value) {
  if (value.is == number::kind::other) return fmt::to_string(static_cast<double>(value.value));
  if (value.value < 0) return fmt::to_string(static_cast<std::int64_t>(value.value));
  return fmt::to_string(static_cast<std::uint64_t>(value.value));
}

}  // namespace gangway::detail
