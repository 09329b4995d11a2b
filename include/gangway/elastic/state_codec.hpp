// Serializes the value of a `state<T>`. Checkpoints store these bytes, so the layout must never change.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/serialize/codec.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/error.hpp>

namespace gangway {

class state_base;
class state_writer;
class state_reader;

namespace detail {

template <class T>
concept has_member_hooks = requires(const T& value, state_writer& out) { value.save(out); } ||
                           requires(T& value, state_reader& in) { value.load(in); };

/// Hooks for types that the user cannot change, found by argument-dependent lookup.
template <class T>
concept has_free_hooks = requires(const T& value, state_writer& out) { save_state(out, value); } ||
                         requires(T& value, state_reader& in) { load_state(in, value); };

template <class T>
concept has_hooks = has_member_hooks<T> || has_free_hooks<T>;

/// Whether copying the bytes of a T saves all of it, as far as its type shows.
template <class T>
constexpr bool is_plain_state() {
  if constexpr (!std::is_trivially_copyable_v<T> || has_hooks<T> || std::is_pointer_v<T> || std::ranges::view<T>) {
    return false;
  } else if constexpr (std::ranges::range<T>) {
    return is_plain_state<std::ranges::range_value_t<T>>();
  } else {
    return !optional_value<T>;
  }
}

/// The `codec` format of commits and checkpoints.
struct state_format {
  using writer = state_writer;
  using reader = state_reader;

  /// Items then keep the fields that their hooks do not save.
  static constexpr bool loads_in_place = true;

  static inline basic_wire_writer<std::vector<std::byte>&>& stream(state_writer& out);
  static inline wire_reader& stream(state_reader& in);
  static inline void note_unordered(state_writer& out);

  template <class T>
  static constexpr encoding encoding_of() {
    if constexpr (has_hooks<T>) {
      return encoding::hooks;
    } else if constexpr (is_plain_state<T>()) {
      return encoding::raw;
    } else {
      static_assert(standard_encoding<T>() != encoding::unsupported,
                    "this type cannot be saved as its bytes: give it `void save(gangway::state_writer&) const` and "
                    "`void load(gangway::state_reader&)`");
      return standard_encoding<T>();
    }
  }

  template <class T>
  static void save(state_writer& out, const T& value) {
    if constexpr (has_member_hooks<T>) {
      value.save(out);
    } else {
      save_state(out, value);
    }
  }

  template <class T>
  static void load(state_reader& in, T& value) {
    if constexpr (has_member_hooks<T>) {
      value.load(in);
    } else {
      load_state(in, value);
    }
  }

  [[noreturn]] static void fail_truncated(std::uint64_t wanted, std::size_t left);
  [[noreturn]] static void fail_bad_tag(std::size_t tag, std::size_t choices);
};

}  // namespace detail

/// What a `save` hook writes to: `out(step, weights)`.
class state_writer {
 public:
  /// Overwrites `buffer` from its start, so that a commit of the same size as the last allocates nothing.
  explicit state_writer(std::vector<std::byte>& buffer) : stream_{buffer} {}
  state_writer(const state_writer&) = delete;
  state_writer& operator=(const state_writer&) = delete;
  ~state_writer();

  /// Takes trivially copyable values, values with hooks, and standard containers, tuples and optionals of those.
  template <class... Values>
  void operator()(const Values&... values) {
    (detail::codec<detail::state_format>::write(*this, values), ...);
  }

  /// Returns space for the hook to fill, for example from a device. It is unaligned, and valid until the next call.
  std::span<std::byte> bytes(std::size_t count);

 private:
  friend state_base;
  friend detail::state_format;

  detail::basic_wire_writer<std::vector<std::byte>&> stream_;
  bool has_unordered_ = false;  ///< The value holds an unordered container.
};

/// What a `load` hook reads from, in the order in which `save` wrote: `in(step, weights)`.
class state_reader {
 public:
  explicit state_reader(std::span<const std::byte> saved, std::uint32_t version = 0)
      : stream_{detail::text_of(saved)}, version_{version} {}

  template <class... Values>
  void operator()(Values&... values) {
    (detail::codec<detail::state_format>::read(*this, values), ...);
  }

  /// Returns what the `save` hook put into `state_writer::bytes`.
  std::span<const std::byte> bytes(std::size_t count);

  std::size_t remaining() const { return stream_.remaining(); }

  /// The `checkpoint_options::version` of the program that saved these bytes.
  std::uint32_t version() const { return version_; }

 private:
  friend detail::state_format;

  detail::wire_reader stream_;
  std::uint32_t version_;
};

namespace detail {

inline basic_wire_writer<std::vector<std::byte>&>& state_format::stream(state_writer& out) { return out.stream_; }
inline wire_reader& state_format::stream(state_reader& in) { return in.stream_; }
inline void state_format::note_unordered(state_writer& out) { out.has_unordered_ = true; }

}  // namespace detail
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/state_codec.ipp>
#endif
