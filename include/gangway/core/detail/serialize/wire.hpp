// The byte writer and reader under all of Gangway's binary formats. codec.hpp builds whole values on them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

static_assert(std::endian::native == std::endian::little,
              "Gangway serializes values in host order, which must be little-endian");

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::byte*>(text.data()), text.size()};
}

inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A value that `put` copies as its bytes. C strings and string views are text instead.
template <class T>
concept plain_value = std::is_trivially_copyable_v<T> && !std::is_convertible_v<T, std::string_view>;

/// Writes bytes in sequence.
class wire_writer {
 public:
  /// Writes a value as it is laid out in memory.
  template <plain_value T>
  wire_writer& put(const T& value) {
    put_bytes(&value, sizeof value);
    return *this;
  }

  /// Writes a 64-bit length and then the text.
  wire_writer& put(std::string_view text) {
    put(std::uint64_t{text.size()});
    put_bytes(text.data(), text.size());
    return *this;
  }

  void put_bytes(const void* from, std::size_t count) { bytes_.append(static_cast<const char*>(from), count); }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Throws `errc::protocol`.
[[noreturn]] void fail_truncated_message(std::uint64_t wanted, std::size_t left);

/// Reads what a `wire_writer` wrote. Reading past the end throws `errc::protocol`.
class wire_reader {
 public:
  explicit wire_reader(std::string_view bytes) : rest_{bytes} {}

  template <plain_value T>
  T take() {
    T value;
    const std::string_view bytes = take_bytes(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }
  std::string_view take_text() { return take_bytes(take<std::uint64_t>()); }

  std::string_view take_bytes(std::size_t count) {
    if (count > rest_.size()) fail_truncated_message(count, rest_.size());
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::size_t remaining() const { return rest_.size(); }
  bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/serialize/wire.ipp>
#endif
