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

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>

// How values become the bytes of a commit. Checkpoints hold these bytes, so the layout is fixed for good.
namespace gangway {

class state_base;
class state_writer;
class state_reader;

namespace detail {

template <class T>
concept has_member_hooks = requires(const T& value, state_writer& out) { value.save(out); } ||
                           requires(T& value, state_reader& in) { value.load(in); };

/// For types that are not the user's to change. They are found by argument-dependent lookup.
template <class T>
concept has_free_hooks = requires(const T& value, state_writer& out) { save_state(out, value); } ||
                         requires(T& value, state_reader& in) { load_state(in, value); };

template <class T>
concept has_hooks = has_member_hooks<T> || has_free_hooks<T>;

template <class T>
concept optional_value = std::same_as<T, std::optional<typename T::value_type>>;

/// Whether the bytes of a T are all there is to it, as far as its type shows.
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

template <class T>
concept tuple_value = requires { std::tuple_size<T>::value; };

template <class T>
concept container_value = std::ranges::sized_range<T> && requires(T& value) { value.clear(); };

template <class T>
concept unordered_container = requires(T& value) { value.rehash(1); };

template <class T>
concept plain_sequence =
    container_value<T> && std::ranges::contiguous_range<T> && is_plain_state<std::ranges::range_value_t<T>>();

template <class T>
void reject_state_type() {
  static_assert(sizeof(T) == 0,
                "this type is not plain memory: give it `void save(gangway::state_writer&) const` and "
                "`void load(gangway::state_reader&)`");
}

}  // namespace detail

/// What a `save` hook writes to: `out(step, weights)`.
class state_writer {
 public:
  /// Writes over `buffer` from its start, so that a commit of the same size as the last allocates nothing.
  explicit state_writer(std::vector<std::byte>& buffer) : buffer_{buffer} {}
  state_writer(const state_writer&) = delete;
  state_writer& operator=(const state_writer&) = delete;
  ~state_writer() { buffer_.erase(buffer_.begin() + static_cast<std::ptrdiff_t>(used_), buffer_.end()); }

  /// Takes plain values, values with hooks, and standard containers, tuples and optionals of those.
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  /// Room for the hook to fill, from a device for instance. It is unaligned, and valid until the next call.
  std::span<std::byte> bytes(std::size_t count);

 private:
  friend state_base;

  /// In pieces, because a length before a large vector puts the copy just past its source's place in a page, and there
  /// one huge `memcpy` of glibc's takes twice as long.
  void copy(const void* from, std::size_t count);

  template <class T>
  void put(const T& value) {
    if constexpr (detail::has_member_hooks<T>) {
      value.save(*this);
    } else if constexpr (detail::has_free_hooks<T>) {
      save_state(*this, value);
    } else if constexpr (detail::is_plain_state<T>()) {
      copy(&value, sizeof value);
    } else if constexpr (detail::optional_value<T>) {
      put(static_cast<std::uint8_t>(value.has_value()));
      if (value) put(*value);
    } else if constexpr (detail::tuple_value<T>) {
      std::apply(*this, value);
    } else if constexpr (detail::plain_sequence<T>) {
      put(std::uint64_t{value.size()});
      copy(value.data(), std::span{value}.size_bytes());
    } else if constexpr (detail::container_value<T>) {
      has_unordered_ |= detail::unordered_container<T>;
      put(std::uint64_t{value.size()});
      for (const typename T::value_type& item : value) put(item);
    } else {
      detail::reject_state_type<T>();
    }
  }

  std::vector<std::byte>& buffer_;
  std::size_t used_ = 0;
  bool has_unordered_ = false;
};

/// What a `load` hook reads from, in the order in which `save` wrote: `in(step, weights)`.
class state_reader {
 public:
  explicit state_reader(std::span<const std::byte> saved, std::uint32_t version = 0);

  template <class... Values>
  void operator()(Values&... values) {
    (take(values), ...);
  }

  /// What `state_writer::bytes` was filled with.
  std::span<const std::byte> bytes(std::size_t count);

  std::size_t remaining() const { return rest_.size(); }

  /// The `checkpoint_options::version` of the program that saved these bytes.
  std::uint32_t version() const { return version_; }

 private:
  void expect(std::uint64_t count, std::size_t bytes_each) const;

  void copy(void* to, std::size_t count);

  template <class T>
  T next() {
    T value{};
    take(value);
    return value;
  }

  template <class T>
  void take(T& value) {
    if constexpr (detail::has_member_hooks<T>) {
      value.load(*this);
    } else if constexpr (detail::has_free_hooks<T>) {
      load_state(*this, value);
    } else if constexpr (detail::is_plain_state<T>()) {
      copy(&value, sizeof value);
    } else if constexpr (detail::optional_value<T>) {
      if (next<std::uint8_t>() == 0) return value.reset();
      take(value ? *value : value.emplace());
    } else if constexpr (detail::tuple_value<T>) {
      std::apply(*this, value);
    } else if constexpr (detail::container_value<T>) {
      take_items(value, next<std::uint64_t>());
    } else {
      detail::reject_state_type<T>();
    }
  }

  template <class T>
  void take_items(T& items, std::uint64_t count) {
    using item = typename T::value_type;
    expect(count, detail::plain_sequence<T> ? sizeof(item) : 1);  // Before anything is allocated.
    if constexpr (detail::plain_sequence<T>) {
      items.resize(count);
      copy(items.data(), count * sizeof(item));
    } else if constexpr (requires { items.resize(count), take(items.front()); }) {
      items.resize(count);  // In place, so that items keep what their hooks do not save.
      for (item& each : items) take(each);
    } else {
      items.clear();
      // Their order depends on the number of buckets, which must not be left over from this member's past.
      if constexpr (detail::unordered_container<T>) items.rehash(count + 1);
      for (; count > 0; --count) {
        if constexpr (requires { typename T::mapped_type; }) {
          items.insert(items.end(), next<std::pair<typename T::key_type, typename T::mapped_type>>());
        } else {
          items.insert(items.end(), next<item>());
        }
      }
    }
  }

  std::span<const std::byte> rest_;
  std::uint32_t version_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/state_codec.ipp>
#endif
