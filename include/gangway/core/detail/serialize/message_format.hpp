// Serializes messages between processes. A struct takes part by listing its fields once, for both directions:
//
//     struct greeting {
//       std::string host;
//       std::optional<int> rank;
//       auto fields() { return std::tie(host, rank); }
//     };
//     const auto copy = deserialize<greeting>(serialize(original));
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/serialize/codec.hpp>
#include <gangway/core/detail/serialize/wire.hpp>

namespace gangway::detail {

/// A public struct has no `fields()`. Overload `field_list(field_list_tag, T&)` for it in this namespace instead.
struct field_list_tag {};

template <class T>
auto field_list(field_list_tag /*tag*/, T& value) -> decltype(value.fields()) {
  return value.fields();
}

template <class T>
  requires std::is_empty_v<T>
std::tuple<> field_list(field_list_tag /*tag*/, T& /*value*/) {
  return {};
}

/// The `codec` format for untrusted input. Only types for which any bytes are valid are copied raw: numbers, enums,
/// durations and time points. So padding is never sent, and every bool is checked.
struct message_format {
  using writer = wire_writer;
  using reader = wire_reader;

  static constexpr bool loads_in_place = false;

  template <class Stream>
  static Stream& stream(Stream& self) {
    return self;
  }

  template <class T>
  static constexpr encoding encoding_of() {
    if constexpr (std::same_as<T, bool>) {
      return encoding::boolean;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || requires { typename T::period; }) {
      return encoding::raw;
    } else if constexpr (variant_value<T>) {
      return encoding::variant;
    } else if constexpr (standard_encoding<T>() != encoding::unsupported) {
      return standard_encoding<T>();
    } else {
      static_assert(
          requires(T& value) { field_list(field_list_tag{}, value); },
          "to serialize this type, give it `auto fields() { return std::tie(...); }`");
      return encoding::field_list;
    }
  }

  template <class T>
  static auto fields(T& value) {
    return field_list(field_list_tag{}, value);
  }

  [[noreturn]] static void fail_truncated(std::uint64_t wanted, std::size_t left) {
    fail_truncated_message(wanted, left);
  }
  [[noreturn]] static void fail_bad_tag(std::size_t tag, std::size_t choices);
  [[noreturn]] static void fail_trailing_bytes(std::size_t count);
};

template <class T>
std::string serialize(const T& value) {
  wire_writer out;
  codec<message_format>::write(out, value);
  return out.bytes();
}

/// Throws `errc::protocol` unless `bytes` hold exactly one T.
template <class T>
T deserialize(std::string_view bytes) {
  wire_reader in{bytes};
  T value{};
  codec<message_format>::read(in, value);
  if (!in.empty()) message_format::fail_trailing_bytes(in.remaining());
  return value;
}

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/serialize/message_format.ipp>
#endif
