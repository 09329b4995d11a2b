#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

template <class T>
auto fields_of(T& value) {
  return value.fields();
}

inline auto fields_of(worker_status& value) {
  return std::tie(value.role, value.rank, value.host, value.pid, value.state, value.generation, value.commits,
                  value.silence);
}

inline auto fields_of(exit_status& value) { return std::tie(value.code, value.signal); }
inline auto fields_of(event& value) { return std::tie(value.name, value.fields, value.time); }

template <class Value>
auto fields_of(std::pair<std::string, Value>& value) {
  return std::tie(value.first, value.second);
}

/// A set or a map travels as a list of these.
template <class Set>
struct entry_of : std::type_identity<typename Set::value_type> {};
template <class Value>
struct entry_of<std::map<std::string, Value>> : std::type_identity<std::pair<std::string, Value>> {};

/// Any bytes make a valid one. That is not so of a bool, nor of a struct that may hold one, or padding.
template <class T>
concept number =
    (std::is_arithmetic_v<T> && !std::same_as<T, bool>) || std::is_enum_v<T> || requires { typename T::period; };

template <class T>
concept choice = requires { std::variant_size<T>::value; };

/// Writes a value. One list of fields serves for reading too, which is why nothing here is const.
template <class T>
void pack(wire_writer& out, T& value) {
  if constexpr (number<T> || std::same_as<T, bool> || std::same_as<T, std::string>) {
    out.put(value);
  } else if constexpr (requires { value.has_value(); }) {
    out.put(value.has_value());
    if (value) pack(out, *value);
  } else if constexpr (requires { value.emplace_back(); }) {
    out.put(std::uint64_t{value.size()});
    for (auto& item : value) pack(out, item);
  } else if constexpr (requires { typename T::key_type; }) {
    std::vector<typename entry_of<T>::type> entries(value.begin(), value.end());
    pack(out, entries);
  } else if constexpr (choice<T>) {
    out.put(static_cast<std::uint8_t>(value.index()));
    std::visit([&](auto& held) { pack(out, held); }, value);
  } else if constexpr (!std::is_empty_v<T>) {
    std::apply([&](auto&... field) { (pack(out, field), ...); }, fields_of(value));
  }
}

bool take_flag(wire_reader& in);

template <class T>
void unpack(wire_reader& in, T& value) {
  if constexpr (number<T>) {
    value = in.take<T>();
  } else if constexpr (std::same_as<T, bool>) {
    value = take_flag(in);
  } else if constexpr (std::same_as<T, std::string>) {
    value = in.take_text();
  } else if constexpr (requires { value.has_value(); }) {
    if (take_flag(in)) unpack(in, value.emplace());
  } else if constexpr (requires { value.emplace_back(); }) {
    for (auto left = in.take<std::uint64_t>(); left > 0; --left) unpack(in, value.emplace_back());
  } else if constexpr (requires { typename T::key_type; }) {
    std::vector<typename entry_of<T>::type> entries;
    unpack(in, entries);
    value.insert(entries.begin(), entries.end());
  } else if constexpr (choice<T>) {
    const std::size_t kind = in.take<std::uint8_t>();
    if (kind >= std::variant_size_v<T>) fail(errc::protocol, "a control message holds something of kind {}", kind);
    [&]<std::size_t... Kind>(std::index_sequence<Kind...>) {
      ((kind == Kind ? unpack(in, value.template emplace<Kind>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>{});
  } else if constexpr (!std::is_empty_v<T>) {
    std::apply([&](auto&... field) { (unpack(in, field), ...); }, fields_of(value));
  }
}

std::string encode(message what);

/// Throws `errc::protocol` unless the bytes are exactly one message.
message decode(std::string_view bytes);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/protocol/codec.ipp>
#endif
