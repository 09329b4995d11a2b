// Serializes a value by walking its type. Messages (message_format.hpp) and state (state_format.hpp) both use
// this codec, and differ only in their `Format`.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <gangway/core/detail/reflect/standard_types.hpp>
#include <gangway/core/detail/serialize/wire.hpp>

namespace gangway::detail {

/// How a type is laid out. Nothing is aligned. Checkpoints store these layouts, so an existing one never changes.
enum class encoding : std::uint8_t {
  unsupported,
  custom,      ///< Whatever `Format::save` writes and `Format::load` reads.
  raw,         ///< The object's bytes in memory.
  opaque,      ///< Like `raw`, but equal values may have different bytes.
  boolean,     ///< One byte, checked to be 0 or 1.
  optional,    ///< A boolean, then the value if there is one.
  variant,     ///< A one-byte index, then that alternative.
  tuple,       ///< The elements in order.
  field_list,  ///< The fields that `Format::fields` ties, in order.
  container,   ///< A 64-bit count, then the items.
};

template <class T>
concept tuple_value = requires { std::tuple_size<T>::value; };

/// The encoding of the standard types that every format supports.
template <class T>
constexpr encoding standard_encoding() {
  if constexpr (optional_value<T>) {
    return encoding::optional;
  } else if constexpr (tuple_value<T>) {
    return encoding::tuple;
  } else {
    return container_value<T> ? encoding::container : encoding::unsupported;
  }
}

/// A `Format` has these members, all static:
///
///     writer, reader              the types that `write` and `read` take
///     stream(writer | reader)     the byte writer or `wire_reader` inside them. To write an opaque value or an
///                                 unordered container, the writer needs `put_opaque` or `put_unordered`
///     encoding_of<T>()            T's encoding, never `unsupported`
///     save, load, fields          needed only for the encodings that name them
///     read_older(reader, value), read_older_map_item(reader, pair)    optional: read an older layout, or return false
///     loads_in_place              whether a sequence is resized at once and its items are overwritten. Otherwise it
///                                 grows item by item, so that a forged count cannot allocate much memory
///     fail_truncated(wanted, left), fail_bad_tag(tag, choices)    throw the format's errors
template <class Format>
class codec {
 public:
  using writer = typename Format::writer;
  using reader = typename Format::reader;

  template <class T>
  static void write(writer& out, const T& value) {
    constexpr encoding kind = Format::template encoding_of<T>();
    if constexpr (kind == encoding::custom) {
      Format::save(out, value);
    } else if constexpr (kind == encoding::raw || kind == encoding::boolean) {
      Format::stream(out).put_bytes(&value, sizeof value);
    } else if constexpr (kind == encoding::opaque) {
      Format::stream(out).put_opaque(&value, sizeof value);
    } else if constexpr (kind == encoding::optional) {
      write(out, static_cast<std::uint8_t>(value.has_value()));
      if (value) write(out, *value);
    } else if constexpr (kind == encoding::variant) {
      static_assert(std::variant_size_v<T> <= 256);
      write(out, static_cast<std::uint8_t>(value.index()));
      write_alternative(out, value, std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (kind == encoding::tuple) {
      write_elements(out, value, std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (kind == encoding::field_list) {
      // One list serves both directions, so it ties mutable references. Nothing is modified here.
      write(out, Format::fields(const_cast<T&>(value)));
    } else if constexpr (kind == encoding::container) {
      write_items(out, value);
    }
  }

  template <class T>
  static void read(reader& in, T& value) {
    constexpr encoding kind = Format::template encoding_of<T>();
    if constexpr (requires { Format::read_older(in, value); }) {
      if (Format::read_older(in, value)) return;
    }
    if constexpr (kind == encoding::custom) {
      Format::load(in, value);
    } else if constexpr (kind == encoding::raw || kind == encoding::opaque) {
      read_bytes(in, &value, sizeof value);
    } else if constexpr (kind == encoding::boolean) {
      value = read_tag(in, 2) == 1;
    } else if constexpr (kind == encoding::optional) {
      if (read_tag(in, 2) == 0) return value.reset();
      if (!value) emplace_blank<typename T::value_type>([&](auto&&... from) { value.emplace(from...); });
      read(in, *value);
    } else if constexpr (kind == encoding::variant) {
      read_alternative(in, value, std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (kind == encoding::tuple) {
      read_elements(in, value, std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (kind == encoding::field_list) {
      auto fields = Format::fields(value);
      read(in, fields);
    } else if constexpr (kind == encoding::container) {
      read_items(in, value, read_new<std::uint64_t>(in));
    }
  }

  /// Fails unless the input still holds `count` items of `bytes_each` bytes.
  static void require(reader& in, std::uint64_t count, std::size_t bytes_each = 1) {
    const std::size_t left = Format::stream(in).remaining();
    if (count <= left / bytes_each) return;
    Format::fail_truncated(count > UINT64_MAX / bytes_each ? UINT64_MAX : count * bytes_each, left);
  }

 private:
  /// Whether a container's items are contiguous and have this encoding.
  template <class T>
  static constexpr bool is_sequence_of(encoding kind) {
    if constexpr (std::ranges::contiguous_range<T>) {
      return Format::template encoding_of<std::ranges::range_value_t<T>>() == kind;
    } else {
      return false;
    }
  }

  /// Whether all of a container's items can be copied at once.
  template <class T>
  static constexpr bool is_raw_sequence() {
    return is_sequence_of<T>(encoding::raw) || is_sequence_of<T>(encoding::opaque);
  }

  /// Calls `emplace` with the arguments that make a T to read into. It needs no default constructor if it is only
  /// bytes.
  template <class T>
  static void emplace_blank(auto emplace) {
    if constexpr (std::is_default_constructible_v<T>) {
      emplace();
    } else {
      emplace(std::bit_cast<T>(std::array<std::byte, sizeof(T)>{}));
    }
  }

  template <class T, std::size_t... Index>
  static void write_elements([[maybe_unused]] writer& out, const T& tuple, std::index_sequence<Index...> /*all*/) {
    (write(out, std::get<Index>(tuple)), ...);
  }

  template <class T, std::size_t... Index>
  static void read_elements([[maybe_unused]] reader& in, T& tuple, std::index_sequence<Index...> /*all*/) {
    (read(in, std::get<Index>(tuple)), ...);
  }

  template <class T, std::size_t... Index>
  static void write_alternative(writer& out, const T& variant, std::index_sequence<Index...> /*all*/) {
    ((variant.index() == Index ? write(out, std::get<Index>(variant)) : void()), ...);
  }

  template <class T, std::size_t... Index>
  static void read_alternative(reader& in, T& variant, std::index_sequence<Index...> /*all*/) {
    const std::size_t index = read_tag(in, sizeof...(Index));
    ((index == Index ? read(in, alternative_to_fill<Index>(variant)) : void()), ...);
  }

  template <std::size_t Index, class T>
  static auto& alternative_to_fill(T& variant) {
    if constexpr (Format::loads_in_place) {
      using alternative = std::variant_alternative_t<Index, T>;
      if (variant.index() != Index) {
        emplace_blank<alternative>([&](auto&&... from) { variant.template emplace<Index>(from...); });
      }
      return std::get<Index>(variant);
    } else {
      return variant.template emplace<Index>();
    }
  }

  template <class T>
  static void write_items(writer& out, const T& items) {
    write(out, std::uint64_t{items.size()});
    if constexpr (is_sequence_of<T>(encoding::raw)) {
      Format::stream(out).put_bytes(items.data(), items.size() * sizeof *items.data());
    } else if constexpr (is_sequence_of<T>(encoding::opaque)) {
      Format::stream(out).put_opaque(items.data(), items.size() * sizeof *items.data());
    } else if constexpr (unordered_container<T>) {
      Format::stream(out).put_unordered(items, [&](const typename T::value_type& item) { write(out, item); });
    } else {
      for (const typename T::value_type& item : items) write(out, item);
    }
  }

  template <class T>
  static void read_items(reader& in, T& items, std::uint64_t count) {
    using item = typename T::value_type;
    require(in, count, is_raw_sequence<T>() ? sizeof(item) : 1);  // Before anything is allocated.
    if constexpr (is_raw_sequence<T>()) {
      items.resize(count);
      read_bytes(in, items.data(), count * sizeof(item));
    } else if constexpr (Format::loads_in_place && requires { items.resize(count), read(in, items.front()); }) {
      items.resize(count);
      for (item& each : items) read(in, each);
    } else {
      items.clear();
      // Iteration order depends on the bucket count, so that must not depend on what the container held before.
      if constexpr (unordered_container<T>) items.rehash(count + 1);
      for (; count > 0; --count) append_item(in, items);
    }
  }

  template <class T>
  static void append_item(reader& in, T& items) {
    if constexpr (map_container<T>) {
      items.insert(items.end(), read_map_item<std::pair<typename T::key_type, typename T::mapped_type>>(in));
    } else if constexpr (requires { read(in, items.emplace_back()); }) {
      read(in, items.emplace_back());
    } else {
      items.insert(items.end(), read_new<typename T::value_type>(in));
    }
  }

  template <class Pair>
  static Pair read_map_item(reader& in) {
    Pair item{};
    if constexpr (requires { Format::read_older_map_item(in, item); }) {
      if (Format::read_older_map_item(in, item)) return item;
    }
    read(in, item);
    return item;
  }

  template <class T>
  static T read_new(reader& in) {
    T value{};
    read(in, value);
    return value;
  }

  static std::size_t read_tag(reader& in, std::size_t choices) {
    const std::size_t tag = read_new<std::uint8_t>(in);
    if (tag >= choices) Format::fail_bad_tag(tag, choices);
    return tag;
  }

  static void read_bytes(reader& in, void* to, std::size_t count) {
    require(in, count);
    if (count > 0) std::memcpy(to, Format::stream(in).take_bytes(count).data(), count);
  }
};

}  // namespace gangway::detail
