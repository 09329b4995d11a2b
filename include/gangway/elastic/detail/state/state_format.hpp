// The `codec` format of commits and checkpoints. Checkpoints store these bytes, so a layout must never change.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <gangway/core/detail/reflect/aggregate_members.hpp>
#include <gangway/core/detail/reflect/assign_members.hpp>
#include <gangway/core/detail/serialize/codec.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/detail/state/hashing_writer.hpp>
#include <gangway/elastic/detail/state/value_format.hpp>
#include <gangway/elastic/detail/state/value_layout.hpp>

namespace gangway::detail {

/// It is a template only so that `state_writer` and `state_reader` need not be complete yet.
template <class Writer, class Reader>
class basic_state_format {
 public:
  using writer = Writer;
  using reader = Reader;

  /// Items then keep the fields that their hooks do not save.
  static constexpr bool loads_in_place = true;

  static hashing_writer& stream(writer& out) { return out.stream_; }
  static wire_reader& stream(reader& in) { return in.stream_; }
  static std::uint64_t types_of(const auto& writer_or_reader) { return writer_or_reader.types_.hash(); }
  static void use_format(reader& in, value_format format) { in.format_ = format; }

  template <class T>
  static constexpr encoding encoding_of() {
    switch (layout_of<T>()) {
      case value_layout::dense:
        return encoding::raw;
      case value_layout::opaque:
        return encoding::opaque;
      case value_layout::optional:
        return encoding::optional;
      case value_layout::variant:
        return encoding::variant;
      case value_layout::tuple:
        return encoding::tuple;
      case value_layout::container:
        return encoding::container;
      default:
        return encoding::custom;
    }
  }

  template <class T>
  static void save(writer& out, const T& value) {
    constexpr value_layout layout = layout_of<T>();
    if constexpr (layout == value_layout::hooks) {
      save_by_hook(out, value);
    } else if constexpr (layout == value_layout::empty) {
      walk::write(out, std::uint8_t{0});
    } else if constexpr (layout == value_layout::extended) {
      std::array<std::byte, sizeof value> bytes{};
      std::memcpy(bytes.data(), &value, 10);
      walk::write(out, bytes);
    } else if constexpr (layout == value_layout::array) {
      for (const auto& item : value) walk::write(out, unqualified(item));
    } else if constexpr (layout == value_layout::adaptor) {
      walk::write(out, adapted<T>::container_of(value));
    } else if constexpr (layout == value_layout::members) {
      apply_to_members(value, [&](const auto&... members) { (walk::write(out, unqualified(members)), ...); });
    } else {
      unsaveable_search::refuse<T, whole_value{}>();
    }
  }

  template <class T>
  static void load(reader& in, T& value) {
    constexpr value_layout layout = layout_of<T>();
    if constexpr (has_member_hooks<T>) {
      value.load(in);
    } else if constexpr (has_free_hooks<T>) {
      load_state(in, value);
    } else if constexpr (layout == value_layout::empty) {
      in.bytes(1);
    } else if constexpr (layout == value_layout::extended) {
      read_raw(in, value);
    } else if constexpr (layout == value_layout::array) {
      for (const auto& item : value) walk::read(in, unqualified(item));
    } else if constexpr (layout == value_layout::adaptor) {
      walk::read(in, adapted<T>::container_of(value));
    } else if constexpr (layout == value_layout::members) {
      load_members(in, value);
    } else {
      unsaveable_search::refuse<T, whole_value{}>();
    }
  }

  /// Reads a value that format 1 stored as its bytes. Returns false if these bytes are in the current format.
  template <class T>
    requires(is_raw_in_format_1<T>() && !is_dense<T>() && !std::is_empty_v<T>)
  static bool read_older(reader& in, T& value) {
    if (in.format_ != value_format::current) read_raw(in, value);
    return in.format_ != value_format::current;
  }

  template <class Key, class Mapped>
    requires(std::is_trivially_copyable_v<Key> && std::is_trivially_copyable_v<Mapped>)
  static bool read_older_map_item(reader& in, std::pair<Key, Mapped>& item) {
    if (in.format_ != value_format::first_padded) return false;
    constexpr std::size_t offset = (sizeof(Key) + alignof(Mapped) - 1) / alignof(Mapped) * alignof(Mapped);
    const std::byte* const bytes = in.bytes(sizeof item).data();
    std::memcpy(static_cast<void*>(&item.first), bytes, sizeof(Key));
    std::memcpy(static_cast<void*>(&item.second), bytes + offset, sizeof(Mapped));
    return true;
  }

  [[noreturn]] static void fail_truncated(std::uint64_t wanted, std::size_t left) {
    reader::fail_truncated(wanted, left);
  }
  [[noreturn]] static void fail_bad_tag(std::size_t tag, std::size_t choices) { reader::fail_bad_tag(tag, choices); }

 private:
  using walk = codec<basic_state_format>;

  /// The standard gives an adaptor's container a name, but protects it.
  template <class Adaptor>
  struct adapted : Adaptor {
    static auto& container_of(auto& adaptor) { return adaptor.*&adapted::c; }
  };

  struct member_source {
    reader& in;

    template <class T>
    T next_like(T value) const {
      walk::read(in, value);
      return value;
    }
    void fill(const auto& member) const { walk::read(in, unqualified(member)); }
  };

  /// Members are reached as const in both directions, and a const one is rolled back like any other.
  template <class T>
  static std::remove_cv_t<T>& unqualified(T& value) {
    return const_cast<std::remove_cv_t<T>&>(value);
  }

  template <class T>
  static void read_raw(reader& in, T& value) {
    std::memcpy(static_cast<void*>(&value), in.bytes(sizeof value).data(), sizeof value);
  }

  template <class T>
  static void save_by_hook(writer& out, const T& value) {
    const auto outer = out.enter_hook(holds_part<unordered_search, T>());
    if constexpr (has_member_hooks<T>) {
      value.save(out);
    } else {
      save_state(out, value);
    }
    out.leave_hook(outer);
  }

  template <class T>
  static void load_members(reader& in, T& value) {
    if constexpr (members_of<T>::referable) {
      apply_to_members(value, [&](const auto&... members) { (walk::read(in, unqualified(members)), ...); });
    } else {
      assign_members(value, member_source{in});
    }
  }
};

using state_format = basic_state_format<state_writer, state_reader>;

}  // namespace gangway::detail
