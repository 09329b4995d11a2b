// What the `save` and `load` hooks of a value in a `state<T>` write to and read from.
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
#include <gangway/elastic/detail/state/hashing_writer.hpp>
#include <gangway/elastic/detail/state/state_format.hpp>
#include <gangway/elastic/detail/state/type_signature.hpp>
#include <gangway/elastic/detail/state/value_format.hpp>

namespace gangway {

/// What a `save` hook writes to: `out(step, weights)`.
class state_writer {
 public:
  /// Overwrites `buffer` from its start, so that a commit of the same size as the last allocates nothing.
  explicit state_writer(std::vector<std::byte>& buffer) : stream_{buffer} {}
  state_writer(const state_writer&) = delete;
  state_writer& operator=(const state_writer&) = delete;
  ~state_writer();

  /// Takes numbers, values with hooks, and aggregates and standard types of those. An address does not compile.
  template <class... Values>
  void operator()(const Values&... values) {
    begin_call();
    (write(values), ...);
  }

  /// Returns space that the hook must fill, for example from a device. It is unaligned, and valid until the next call.
  std::span<std::byte> bytes(std::size_t count);

 private:
  friend detail::state_format;

  /// A hook that may be walking an unordered container has its calls hashed one by one, and the hashes added up.
  struct hook {
    bool calls_in_any_order = false;
    std::uint64_t hash_before = 0;
    std::uint64_t sum_of_calls = 0;
  };

  template <class T>
  void write(const T& value) {
    if constexpr (detail::holds_part<detail::unsaveable_search, T>()) {
      detail::refusal<detail::unsaveable_search>::of<T>();
    } else {
      types_.add<T>();
      detail::codec<detail::state_format>::write(*this, value);
    }
  }

  void begin_call() {
    if (hook_.calls_in_any_order) hook_.sum_of_calls += stream_.take_hash();
  }

  /// Returns the hook that was running, for `leave_hook`.
  hook enter_hook(bool calls_in_any_order) {
    return std::exchange(hook_, {calls_in_any_order, calls_in_any_order ? stream_.take_hash() : 0});
  }

  void leave_hook(const hook& outer) {
    if (hook_.calls_in_any_order) stream_.continue_hash(hook_.hash_before, hook_.sum_of_calls + stream_.take_hash());
    hook_ = outer;
  }

  detail::hashing_writer stream_;
  detail::type_trace types_;
  hook hook_;
};

/// What a `load` hook reads from, in the order in which `save` wrote: `in(step, weights)`.
class state_reader {
 public:
  explicit state_reader(std::span<const std::byte> saved, std::uint32_t version = 0)
      : stream_{detail::text_of(saved)}, version_{version} {}

  template <class... Values>
  void operator()(Values&... values) {
    (read(values), ...);
  }

  /// Returns what the `save` hook put into `state_writer::bytes`.
  std::span<const std::byte> bytes(std::size_t count);

  std::size_t remaining() const { return stream_.remaining(); }

  /// The `checkpoint_options::version` of the program that saved these bytes.
  std::uint32_t version() const { return version_; }

 private:
  friend detail::state_format;

  template <class T>
  void read(T& value) {
    static_assert(!std::is_const_v<T>, "a `load` hook cannot read into a const value");
    if constexpr (detail::holds_part<detail::unsaveable_search, T>()) {
      detail::refusal<detail::unsaveable_search>::of<T>();
    } else {
      types_.add<T>();
      detail::codec<detail::state_format>::read(*this, value);
    }
  }

  [[noreturn]] static void fail_truncated(std::uint64_t wanted, std::size_t left);
  [[noreturn]] static void fail_bad_tag(std::size_t tag, std::size_t choices);

  detail::wire_reader stream_;
  detail::type_trace types_;
  std::uint32_t version_;
  detail::value_format format_ = detail::value_format::current;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/state_codec.ipp>
#endif
