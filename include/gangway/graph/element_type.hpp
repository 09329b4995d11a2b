#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gangway {

/// The type of the values of a feature.
enum class element_type : std::uint8_t {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  float32,
  float64,
};

namespace detail {

struct element_names {
  std::string_view name;
  std::string_view descr;
};

inline constexpr std::array<element_names, 12> all_element_names{{{"bool", "|b1"},
                                                                  {"int8", "|i1"},
                                                                  {"uint8", "|u1"},
                                                                  {"int16", "<i2"},
                                                                  {"uint16", "<u2"},
                                                                  {"int32", "<i4"},
                                                                  {"uint32", "<u4"},
                                                                  {"int64", "<i8"},
                                                                  {"uint64", "<u8"},
                                                                  {"float16", "<f2"},
                                                                  {"float32", "<f4"},
                                                                  {"float64", "<f8"}}};

}  // namespace detail

/// NumPy's name, such as `float32`.
constexpr std::string_view name_of(element_type type) {
  return detail::all_element_names[static_cast<std::size_t>(type)].name;
}

/// The type as a `.npy` header gives it, such as `<f4`.
constexpr std::string_view numpy_descr(element_type type) {
  return detail::all_element_names[static_cast<std::size_t>(type)].descr;
}

/// The bytes of one value.
constexpr std::size_t size_of(element_type type) { return static_cast<std::size_t>(numpy_descr(type)[2] - '0'); }

constexpr bool is_integer(element_type type) { return type >= element_type::int8 && type <= element_type::uint64; }

/// The inverse of `name_of`.
constexpr std::optional<element_type> element_type_named(std::string_view name) {
  for (std::size_t type = 0; type < detail::all_element_names.size(); ++type) {
    if (detail::all_element_names[type].name == name) return static_cast<element_type>(type);
  }
  return std::nullopt;
}

}  // namespace gangway
